//! Finds the passwords, tokens and signatures in the URLs of some text, so that they are never shown.

use std::borrow::Cow;
use std::ops::Range;

/// How the names of secret parameters end, as in `X-Amz-Signature` or `api_key`.
const SECRET_NAMES: [&str; 10] =
    ["sig", "signature", "token", "key", "keyid", "secret", "password", "credential", "auth", "jwt"];

const LEAST_SECRET_LENGTH: usize = 4;

/// A value of any name is taken for a token if it has so many characters, with both letters and digits.
const LEAST_TOKEN_LENGTH: usize = 20;

/// `text` with a star for each byte of a secret, so that places in it stay where they are.
pub fn masked(text: &str) -> Cow<'_, str> {
    let mut masked = Cow::Borrowed(text);
    let mut start = 0;
    for word in text.split(['"', '<', '>', ' ', '\t', '\r', '\n']) {
        for secret in logins(word).into_iter().chain(parameters(word)) {
            masked.to_mut().replace_range(start + secret.start..start + secret.end, &"*".repeat(secret.len()));
        }
        start += word.len() + 1;
    }
    masked
}

/// The `KEY:SECRET` of `s3a://KEY:SECRET@bucket`, where the secret may have slashes, and the user of a web address.
fn logins(word: &str) -> Vec<Range<usize>> {
    let (mut logins, mut start, mut is_web) = (Vec::new(), 0, false);
    for part in word.split("://") {
        let first_step = part.split(['/', '?']).next().unwrap_or("");
        let is_port = |rest: &str| {
            rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '…').is_empty() || rest.contains(']')
        };
        let has_password = first_step.split_once(':').is_some_and(|(_, rest)| !is_port(rest));
        let end = first_step.rfind('@').filter(|_| is_web || has_password).or(part.find('@').filter(|_| has_password));
        // The text may have been shortened before the `@`.
        let end = end.or(part.find('…').filter(|_| has_password));
        logins.extend(end.filter(|_| start > 0).map(|end| start..start + end));
        is_web = part.ends_with("http") || part.ends_with("https");
        start += part.len() + "://".len();
    }
    logins
}

/// The values of those after a `?`. In a page, `&` is `&amp;`.
fn parameters(word: &str) -> Vec<Range<usize>> {
    let Some((address, query)) = word.split_once('?') else { return Vec::new() };
    let (mut secrets, mut start, is_url) = (Vec::new(), address.len() + 1, address.contains("://"));
    for parameter in query.split(['&', '?']) {
        let (name, value) = parameter.split_once('=').unwrap_or(("", parameter));
        let name = name.to_ascii_lowercase();
        let is_random = value.len() >= LEAST_TOKEN_LENGTH
            && value.contains(|c: char| c.is_ascii_digit())
            && value.contains(|c: char| c.is_ascii_alphabetic());
        // A regex, a glob or `${…}` may look much like a query.
        let is_value = value.len() >= LEAST_SECRET_LENGTH
            && value.starts_with(|c: char| c.is_alphanumeric() || "%_-+/~".contains(c))
            && name.chars().all(|c| c.is_alphanumeric() || "_-.;".contains(c));
        let is_query = is_url && (!name.is_empty() || !value.contains(['/', '.']));
        if is_value && (SECRET_NAMES.iter().any(|end| name.ends_with(end)) || is_query && is_random) {
            secrets.push(start + parameter.len() - value.len()..start + parameter.len());
        }
        start += parameter.len() + 1;
    }
    secrets
}
