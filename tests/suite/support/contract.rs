//! Checking an exchange against the OpenAPI documents in the folder that `GRP_SCHEMAS` names.

use std::{
    collections::{BTreeSet, HashMap},
    path::Path,
    sync::{Arc, LazyLock, Mutex},
};

use jsonschema::Validator;
use serde_json::{Value, json};

pub struct Contract {
    /// 0.2 first, since it inherits from 0.1 whatever it does not define.
    documents: [Value; 2],
    validators: Mutex<HashMap<String, Arc<Validator>>>,
}

pub static CONTRACT: LazyLock<Option<Contract>> = LazyLock::new(|| {
    let folder = std::env::var_os("GRP_SCHEMAS")?;
    let read =
        |name| serde_json::from_slice(&std::fs::read(Path::new(&folder).join(name)).unwrap());
    let documents = ["openapi-0.2.json", "openapi-0.1.json"].map(|name| read(name).unwrap());
    Some(Contract { documents, validators: Mutex::default() })
});

pub struct Exchange<'a> {
    pub legacy: bool,
    pub method: &'a str,
    pub path: &'a str,
    pub sent: Option<&'a Value>,
    pub status: u16,
    pub received: &'a Value,
}

fn fits(template: &str, path: &str) -> bool {
    let [template, path] = [template, path].map(|it| it.split('/').collect::<Vec<_>>());
    template.len() == path.len()
        && template.iter().zip(path).all(|(part, given)| part.starts_with('{') || *part == given)
}

impl Contract {
    /// For a test that checks nothing without it.
    pub fn required() -> &'static Self {
        CONTRACT.as_ref().expect("GRP_SCHEMAS must name the folder of the schemas")
    }

    /// Every operation, as in "post /api/rooms".
    pub fn operations(&self) -> BTreeSet<String> {
        let paths = self.documents.iter().flat_map(|it| it["paths"].as_object().unwrap());
        let methods = ["get", "post", "put", "patch", "delete"];
        let of = |(path, item): (&String, &Value)| {
            methods.map(|method| item.get(method).map(|_| format!("{method} {path}")))
        };
        paths.flat_map(of).flatten().collect()
    }

    /// Panics on any departure. Gives the operation, if the exchange was a success.
    pub fn check(&self, exchange: &Exchange) -> Option<String> {
        let Exchange { path, received, .. } = *exchange;
        if exchange.status != 200 {
            self.validate(1, &json!({ "$ref": "#/components/schemas/ErrorEnvelope" }), received);
            return None;
        }
        // Cancelling a decision is in neither schema, and nor are the host's declared extensions.
        let unpublished = ["decisions/{number}/cancel", "calls", "members/{id}/reseat"];
        if unpublished.iter().any(|below| fits(&format!("/api/rooms/{{slug}}/{below}"), path)) {
            return None;
        }

        let method = exchange.method.to_lowercase();
        let (document, template, operation) = self.find(exchange.legacy, &method, path);
        let schema = |part: &'_ Value| part["content"]["application/json"]["schema"].clone();
        if let Some(mut sent) = exchange.sent.cloned() {
            // Changing this in a running room is our own extension, which the lifecycle leaves out.
            if let Some(Value::Object(settings)) = sent.get_mut("settings") {
                settings.remove("conversation_policy");
            }
            self.validate(document, &schema(&operation["requestBody"]), &sent);
        }
        self.validate(document, &schema(&operation["responses"]["200"]), received);
        Some(format!("{method} {template}"))
    }

    /// For a request that this host would refuse, though another must take it.
    pub fn check_request(&self, method: &str, path: &str, sent: &Value) {
        let (document, _, operation) = self.find(false, &method.to_lowercase(), path);
        let schema = &operation["requestBody"]["content"]["application/json"]["schema"];
        self.validate(document, schema, sent);
    }

    fn find(&self, legacy: bool, method: &str, path: &str) -> (usize, &str, &Value) {
        let found = (usize::from(legacy)..2).find_map(|document| {
            let mut paths = self.documents[document]["paths"].as_object()?.iter();
            let (template, item) =
                paths.find(|(it, item)| fits(it, path) && !item[method].is_null())?;
            Some((document, template.as_str(), &item[method]))
        });
        found.unwrap_or_else(|| panic!("{method} {path} is in no schema"))
    }

    fn validate(&self, document: usize, schema: &Value, instance: &Value) {
        assert!(schema.is_object(), "no schema for {instance}");
        let compile = || {
            let root =
                json!({ "allOf": [schema], "components": self.documents[document]["components"] });
            Arc::new(
                jsonschema::draft202012::options()
                    .should_validate_formats(true)
                    .build(&root)
                    .unwrap(),
            )
        };
        let key = format!("{document} {schema}");
        let validator = self.validators.lock().unwrap().entry(key).or_insert_with(compile).clone();
        if let Err(error) = validator.validate(instance) {
            panic!("not {schema} at \"{}\": {error}", error.instance_path());
        }
    }
}
