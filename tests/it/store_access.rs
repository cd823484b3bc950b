//! Where credentials come from, and where they never go.

use crate::store_server::{KEY, Mishap, Reply, SECRET, Server, TOKEN};

const READ: &str = r#"textFile("s3://shop/a.txt").count"#;
const CREDENTIALS: [&str; 5] = [
    "AWS_ACCESS_KEY_ID",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "GOOGLE_BEARER_TOKEN",
    "AZURE_STORAGE_SAS_TOKEN",
];

fn without_credentials() -> Server {
    let mut server = Server::new();
    server.variables.retain(|name, _| !CREDENTIALS.contains(name));
    server.put("a.txt", "a\n");
    server
}

fn refuse_all(server: &Server) {
    server.on_request(|_, _| Some(Mishap::Answer(Reply::error(403, "AccessDenied"))));
}

/// That of the last request.
fn signature(server: &Server) -> String {
    assert_eq!(server.value(READ), 1);
    server.requests().pop().unwrap().headers.remove("authorization").unwrap_or_default()
}

#[test]
fn variables_come_before_profiles() {
    let mut server = without_credentials();
    let keys = |id: &str| format!("aws_access_key_id = {id}\r\naws_secret_access_key={SECRET}\n");
    server.folder.write(".aws/credentials", format!("# keys\n[default]\n{}[work]\n{}", keys("HOME"), keys("WORK")));
    server.folder.write(
        ".aws/config",
        "[profile work]\ns3 =\n  region = no\nregion = eu-north-1\n[profile sso]\nsso_session = x\n",
    );
    assert!(signature(&server).contains("Credential=HOME/"));
    server.variables.insert("AWS_PROFILE", "work".into());
    let signed = signature(&server);
    assert!(signed.contains("Credential=WORK/") && signed.contains("/eu-north-1/"), "{signed}");
    server.variables.insert("AWS_ACCESS_KEY_ID", KEY.into());
    server.fails(READ, &["only one of AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"]);
    server.variables.insert("AWS_SECRET_ACCESS_KEY", SECRET.into());
    assert!(signature(&server).contains(KEY));

    server.variables.retain(|name, _| !CREDENTIALS.contains(name));
    refuse_all(&server);
    server.fails(READ, &["403 Forbidden (AccessDenied)", "came from the profile `work`"]);
    server.variables.insert("AWS_PROFILE", "sso".into());
    server.fails(READ, &["sso_session is not followed"]);
    server.variables.insert("AWS_PROFILE", "wrok".into());
    server.fails(READ, &["there is nothing in the profile `wrok`"]);
}

#[test]
fn with_no_credentials_requests_are_unsigned_and_no_metadata_service_is_asked() {
    let server = without_credentials();
    let roots = [
        ("s3://shop", ".aws/credentials"),
        ("gs://shop", "GOOGLE_APPLICATION_CREDENTIALS"),
        ("abfss://shop@acme.dfs.core.windows.net", "AZURE_STORAGE_ACCOUNT_KEY"),
    ];
    roots.iter().for_each(|(root, _)| assert_eq!(server.value(&format!(r#"textFile("{root}/*.txt").count"#)), 1));
    refuse_all(&server);
    for (root, place) in roots {
        server.fails(&format!(r#"textFile("{root}/a.txt")"#), &["unsigned", place, "RDDSH_INSTANCE_CREDENTIALS=true"]);
    }
    for request in server.requests() {
        assert!(request.path.starts_with("shop") && !request.headers.contains_key("authorization"), "{request:?}");
    }
}

#[test]
fn the_metadata_service_is_asked_when_the_user_says_so() {
    let mut server = without_credentials();
    server.variables.insert("RDDSH_INSTANCE_CREDENTIALS", "true".into());
    server.on_request(|request, _| {
        let keys = r#"{"AccessKeyId":"LENT","SecretAccessKey":"s","Token":"t","Expiration":"2999-01-01T00:00:00Z"}"#;
        let body = if request.path.ends_with("/role") { keys } else { "role" };
        request.path.starts_with("latest/").then(|| Mishap::Answer(Reply::new(200, body)))
    });
    assert!(signature(&server).contains("Credential=LENT/"));
}

#[test]
fn plain_http_must_be_allowed_and_a_bucket_is_followed_to_its_region() {
    let mut server = Server::new();
    server.put("a.txt", "a").on_request(|request, _| {
        let moved = Reply::error(301, "PermanentRedirect").with("x-amz-bucket-region", "eu-west-3");
        (!request.headers["authorization"].contains("/eu-west-3/")).then_some(Mishap::Answer(moved))
    });
    assert!(signature(&server).contains("/eu-west-3/"));
    server.variables.remove("AWS_ALLOW_HTTP");
    server.fails(READ, &["no encryption", "AWS_ALLOW_HTTP=true"]);
    assert!(server.requests().is_empty());
}

#[test]
fn no_secret_follows_a_redirect_to_another_host() {
    let (server, other) = (Server::new(), Server::new());
    let elsewhere = format!("{}/shop/a.txt", other.put("a.txt", "a\n").url);
    server.on_request(move |_, _| Some(Mishap::Answer(Reply::new(307, "").with("Location", &elsewhere))));
    for root in ["s3://shop", "gs://shop", "abfss://shop@acme.dfs.core.windows.net"] {
        server.fails(&format!(r#"textFile("{root}/a.txt")"#), &["307", "redirect is not followed"]);
    }
    assert!(other.requests().is_empty());

    let url = server.url.replace("://", "://ada:pass%21@") + &format!("/shop/a.txt?a=1,2&sig={TOKEN}");
    assert_eq!(server.value(&format!(r#"textFile("{url}").count"#)), 1);
    let first = server.requests().pop().unwrap();
    assert_eq!((&*first.headers["authorization"], &*first.query["sig"]), ("Basic YWRhOnBhc3Mh", TOKEN));
    let followed = format!("{:?}", other.requests());
    assert!(followed.contains("a.txt") && !followed.contains(TOKEN) && !followed.contains("Basic"), "{followed}");
}

#[test]
fn no_secret_is_shown_or_written() {
    let server = Server::new();
    server.put("a.csv", "n\n1\n2\n");
    let query = format!("X-Amz-Credential={KEY}&X-Amz-Signature={TOKEN}&v=0a1b2c3d4e5f6a7b8c9d0e1f");
    let url = server.url.replace("://", &format!("://ada:{SECRET}@")) + "/shop/a.csv?" + &query;
    let script = format!(
        r#"url = "{url}"
        rows = csv("{url}").map(_.n)
        :lineage rows
        :stages rows
        :submit rows
        :why rows
        :dag rows "dag.svg"
        rows.toDebugString
        wholeTextFiles(url).keys.collect
        :open "{url}"
        parquet("{url}")
        textFile("s3a://{KEY}:{SECRET}/x@shop/a.csv")
        :export
        :report report.html
        :save saved.rddsh
        "#
    );
    let ran = server.run(&["-i"], &script);
    let all = [ran.out, ran.err, server.folder.read("dag.svg"), server.folder.read("report.html")].concat();
    assert!(all.contains("/shop/a.csv") && all.contains("is not a Spark event log"), "{all}");
    for secret in [KEY, SECRET, TOKEN, "0a1b2c3d"] {
        assert!(!all.contains(secret), "{secret} is in {all}");
    }
    // A saved script must still run.
    assert!(server.folder.read("saved.rddsh").contains(&url));
    refuse_all(&server);
    for root in ["s3://shop", "gs://shop", "abfss://shop@acme.dfs.core.windows.net"] {
        server.fails(&format!(r#"textFile("{root}/a.txt")"#), &["403 Forbidden", "the credentials came from"]);
    }
}

#[test]
fn an_export_samples_a_store_and_holds_no_secret() {
    let server = Server::new();
    server.put("a.csv", "port;height\nLeith;1.5\n");
    let export = |script: &str| server.run(&["--export"], script);
    let sampled = export(&format!("// See {}/a?token={TOKEN}\ncsv(\"s3://shop/a.csv\").map(_.height)", server.url)).out;
    assert!(sampled.contains("height: Option[Double]") && sampled.contains("\"s3a:\""), "{sampled}");
    assert!(![KEY, SECRET, TOKEN].iter().any(|secret| sampled.contains(secret)));
    let signed = export(&format!("println(\"{}/a?sig={TOKEN}\")", server.url));
    assert!(signed.out.is_empty() && signed.err.contains("would hold a secret") && !signed.err.contains(TOKEN));
    let harmless =
        r#"println(List("(?i)[?&]token=([^&]+)", "s3://shop/day-??/key=12345", "http://a:80/b@c?q=tides&key=1"))"#;
    assert!(export(harmless).out.contains("http://a:80/b@c?q=tides&key=1"));
    assert!(export(&format!("csv(\"{}/shop/a.csv\")", server.url)).err.contains("Spark cannot read from a web server"));
    // The cluster may be let in where this machine is not.
    refuse_all(&server);
    assert!(export(r#"csv("s3://shop/a.csv", types = (at = "Date"))"#).out.contains("at: Option[LocalDate]"));
    assert!(export(r#"csv("s3://shop/a.csv")"#).err.contains("403 Forbidden"));
}
