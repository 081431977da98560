//! Drives headless Chromium, by the DevTools protocol over a pipe, and keeps what went wrong in it.

use crate::harness::{Outcome, Workspace};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

/// Chromium reads commands from descriptor 3 and answers on 4. As root it starts only without its sandbox.
/// Unless told otherwise, it drops a click that comes before a page is first painted.
const START: &str = r#"exec chromium --headless --disable-gpu --disable-quic --no-first-run --allow-pre-commit-input \
    --disable-background-networking --disable-component-update --disable-sync --user-data-dir=profile \
    $([ "$(id -u)" = 0 ] && echo --no-sandbox) --remote-debugging-pipe 3<&0 4>&1 >chromium.log 2>&1"#;

pub struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
    /// Null until there is a tab.
    session: Value,
    calls: u64,
    is_loaded: bool,
    /// Whatever reached the console, and each request for anything but the page itself.
    pub complaints: Vec<String>,
    url: String,
}

impl Browser {
    pub fn start(workspace: &Workspace) -> Outcome<Self> {
        let mut process = workspace
            .command(["sh", "-c", START])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let answers = BufReader::new(process.stdout.take().expect("it is piped"));
        let (session, complaints, url) = Default::default();
        let mut browser =
            Self { process, answers, session, calls: 0, is_loaded: false, complaints, url };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}))?;
        let attached = browser
            .call("Target.attachToTarget", json!({"targetId": tab["targetId"], "flatten": true}))?;
        browser.session = attached["sessionId"].clone();
        for domain in ["Page", "Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}))?;
        }
        let screen =
            json!({"width": 1440, "height": 1400, "deviceScaleFactor": 1, "mobile": false});
        browser.call("Emulation.setDeviceMetricsOverride", screen)?;
        Ok(browser)
    }

    pub fn open(&mut self, workspace: &Workspace, name: &str) -> Outcome {
        self.url = format!("file://{}", workspace.path(name).display());
        self.call("Page.navigate", json!({"url": self.url}))?;
        self.is_loaded = false;
        while !self.is_loaded {
            self.receive()?;
        }
        Ok(())
    }

    pub fn evaluate(&mut self, expression: &str) -> Outcome<Value> {
        let answer = self
            .call("Runtime.evaluate", json!({"expression": expression, "returnByValue": true}))?;
        match answer.get("exceptionDetails") {
            Some(details) => Err(format!("{expression}\n{details}").into()),
            None => Ok(answer["result"]["value"].clone()),
        }
    }

    /// The text of each element that `selector` finds, with its white space made single.
    pub fn texts(&mut self, selector: &str) -> Outcome<Vec<String>> {
        let texts = self.evaluate(&format!(
            "[...document.querySelectorAll({})].map(it => it.textContent)",
            json!(selector)
        ))?;
        let texts: Vec<String> = serde_json::from_value(texts)?;
        Ok(texts.iter().map(|text| text.split_whitespace().collect::<Vec<_>>().join(" ")).collect())
    }

    /// Clicks, with the mouse, the first element that `selector` finds and that contains `text`.
    pub fn click(&mut self, selector: &str, text: &str) -> Outcome {
        let point = self.evaluate(&format!(
            "{{ const it = [...document.querySelectorAll({})].find(it => it.textContent.includes({}));
                const box = it.getBoundingClientRect(); [box.x + 3, box.y + box.height / 2] }}",
            json!(selector),
            json!(text)
        ))?;
        ["mousePressed", "mouseReleased"].into_iter().try_for_each(|kind| {
            let event = json!({"type": kind, "x": point[0], "y": point[1], "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event).map(drop)
        })
    }

    pub fn press(&mut self, keys: &[&str]) -> Outcome {
        keys.iter().try_for_each(|key| {
            let text = if key.len() == 1 { key } else { "" };
            self.call(
                "Input.dispatchKeyEvent",
                json!({"type": "keyDown", "key": key, "text": text}),
            )
            .map(drop)
        })
    }

    fn call(&mut self, method: &str, params: Value) -> Outcome<Value> {
        self.calls += 1;
        let mut command = json!({"id": self.calls, "method": method, "params": params});
        if !self.session.is_null() {
            command["sessionId"] = self.session.clone();
        }
        self.process
            .stdin
            .as_ref()
            .expect("it is piped")
            .write_all(format!("{command}\0").as_bytes())?;
        loop {
            let mut message = self.receive()?;
            if message["id"] == self.calls {
                return message
                    .get_mut("result")
                    .map(Value::take)
                    .ok_or_else(|| format!("{method}: {message}").into());
            }
        }
    }

    fn receive(&mut self) -> Outcome<Value> {
        let mut bytes = Vec::new();
        self.answers.read_until(0, &mut bytes)?;
        let message: Value = serde_json::from_slice(
            bytes.strip_suffix(b"\0").ok_or("Chromium has ended; see chromium.log")?,
        )?;
        match message["method"].as_str().unwrap_or_default() {
            "Page.loadEventFired" => self.is_loaded = true,
            "Network.requestWillBeSent" if message["params"]["request"]["url"] == self.url => {}
            "Network.requestWillBeSent"
            | "Runtime.exceptionThrown"
            | "Runtime.consoleAPICalled"
            | "Log.entryAdded" => self.complaints.push(message.to_string()),
            _ => {}
        }
        Ok(message)
    }
}

impl Drop for Browser {
    /// Waiting closes its pipe, at which Chromium ends.
    fn drop(&mut self) {
        _ = self.process.wait();
    }
}
