//! `tilery completions`.

use crate::Workspace;
use std::process::Command;

#[test]
fn bash_completes_commands_flags_and_values() {
    let complete = |words: &str| {
        let script = format!(
            "source <(\"$0\" completions bash); COMP_WORDS=(tilery {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); \
             _tilery tilery \"${{COMP_WORDS[-1]}}\" \"${{COMP_WORDS[-2]}}\"; echo \"${{COMPREPLY[@]}}\""
        );
        let output = Command::new("bash").args(["-c", &script, env!("CARGO_BIN_EXE_tilery")]).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    assert_eq!(complete("ben"), "bench\n");
    assert_eq!(complete("run --no-c"), "--no-cache\n");
    assert_eq!(complete("compile --compile-to glo"), "global-optimization\n");
}

#[test]
fn other_shells_get_scripts() {
    let workspace = Workspace(tempfile::tempdir().unwrap());
    for shell in ["zsh", "fish", "elvish", "powershell"] {
        assert!(workspace.succeed(&format!("completions {shell}")).contains("tuning-spec"), "{shell}");
    }
    workspace.refuse("completions csh", 2, "possible values");
}
