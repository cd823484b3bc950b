//! Has `object_store` send its requests through a [`Transport`].

use std::sync::Arc;

use async_trait::async_trait;
use object_store::client::{
    HttpClient, HttpConnector, HttpError, HttpErrorKind, HttpRequest, HttpResponse, HttpService,
};
use object_store::{ClientConfigKey, ClientOptions};
use reqwest::{Body, Request, Url};

use super::fault::{Cause, Fault};
use super::is_true;
use super::transport::{Answer, Errand, Transport, fault_of};

#[derive(Clone, Debug)]
pub struct Connector {
    transport: Arc<Transport>,
    /// The variable with which a user allows an endpoint that has no encryption.
    http_variable: &'static str,
    allows_http: bool,
}

impl Connector {
    pub fn new(transport: Transport, http_variable: &'static str) -> Connector {
        Connector { transport: Arc::new(transport), http_variable, allows_http: false }
    }

    async fn send(&self, request: HttpRequest) -> Result<Answer, Fault> {
        let (head, body) = request.into_parts();
        let url = Url::parse(&head.uri.to_string()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url =
            url.ok_or_else(|| Fault::new(Cause::Lasting, "its endpoint is not a URL that starts with https://"))?;
        if url.scheme() == "http" && !self.allows_http {
            let fault = Fault::new(Cause::Lasting, "its endpoint is http://, which has no encryption");
            return Err(fault.help(format!("to allow that, set {}=true", self.http_variable)));
        }
        let copy = || {
            let mut request = Request::new(head.method.clone(), url.clone());
            *request.headers_mut() = head.headers.clone();
            *request.body_mut() = (body.content_length() > 0).then(|| Body::wrap(body.clone()));
            request
        };
        let errand = head.extensions.get::<Errand>().cloned().unwrap_or_default();
        let answer = self.transport.send(copy, &errand).await?;
        if !answer.status.is_success() {
            let fault = fault_of(answer.status, &answer.headers, &[]);
            return Err(fault.note("a store's redirect is not followed, as the credentials would go with it"));
        }
        Ok(answer)
    }
}

impl HttpConnector for Connector {
    fn connect(&self, options: &ClientOptions) -> object_store::Result<HttpClient> {
        let allows_http = options.get_config_value(&ClientConfigKey::AllowHttp).is_some_and(|value| is_true(&value));
        Ok(HttpClient::new(Connector { allows_http, ..self.clone() }))
    }
}

#[async_trait]
impl HttpService for Connector {
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        // An error of this kind is not tried again, which the transport has done.
        let answer = self.send(request).await.map_err(|fault| HttpError::new(HttpErrorKind::Unknown, fault))?;
        let mut response = HttpResponse::new(answer.body.into());
        *response.status_mut() = answer.status;
        *response.headers_mut() = answer.headers;
        Ok(response)
    }
}
