//! The agent hook understands each agent's own spelling of an event, and replies as that agent reads it.

use serde_json::{Value, json};

use super::agent_session::{project, spawn_with};
use crate::support::Run;

/// Returns the reply to `stop`, after a session that `start` began has overwritten the roadmap. Git has no plans here,
/// so only a hook that understood the start can see the loss.
fn reply_to_a_loss(start: &Value, stop: &Value) -> Value {
    let sandbox = project();
    sandbox
        .write(".gitignore", ".planning/\n")
        .git("rm -rq --cached .planning");
    sandbox.commit("keep the plans private");
    sandbox.write(".planning/PROJECT.md", "<<<<<<< a\n=======\n>>>>>>> b\n");
    let send = |event| Run::from(spawn_with(&sandbox, event).wait_with_output().unwrap());
    assert_eq!(send(start).stdout, "", "{start}");
    sandbox.write(".planning/ROADMAP.md", "### Phase 4: sync\n");
    let reply = send(stop).report();
    assert!(reply["reason"].as_str().unwrap().contains("work_vanished"), "{reply}");
    assert_eq!(send(stop).stdout, "", "{stop}");
    reply
}

#[test]
fn kiro_and_copilot_hear_of_a_loss_once() {
    let kiro = |name: &str| json!({"hook_event_name": name, "session_id": "one"});
    let copilot_start = json!({"sessionId": "one", "timestamp": 1, "source": "new"});
    let copilot_stop = json!({"sessionId": "one", "timestamp": 2, "stop_hook_active": false});
    for (start, stop) in [
        (kiro("SessionStart"), kiro("Stop")),
        (kiro("agentSpawn"), kiro("stop")),
        (copilot_start, copilot_stop),
    ] {
        assert!(reply_to_a_loss(&start, &stop)["hookSpecificOutput"].is_null());
    }
}

#[test]
fn vs_code_finds_the_reply_under_its_own_key() {
    for (name_key, id_key) in [("hook_event_name", "session_id"), ("hookEventName", "sessionId")] {
        let event = |name: &str| json!({name_key: name, id_key: "one", "timestamp": "2026-02-09T10:30:00Z"});
        let reply = reply_to_a_loss(&event("SessionStart"), &event("Stop"));
        let nested = json!({"hookEventName": "Stop", "decision": "block", "reason": reply["reason"]});
        assert_eq!(reply["hookSpecificOutput"], nested);
    }
}
