//! In a process of its own, since it removes the temporary files of every thread.

use std::sync::mpsc;
use std::{fs, thread};
use tilery_files::temporary::{Temporary, remove_all, uninterrupted};

#[test]
fn an_interrupt_waits_for_files_that_belong_together_and_then_removes_the_rest() {
    let folder = Temporary::folder().unwrap();
    let (started, start) = mpsc::channel();
    let outputs = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("0.o"), "object").unwrap();
    thread::scope(|scope| {
        scope.spawn(|| {
            uninterrupted(|| {
                started.send(()).unwrap();
                (0..20)
                    .for_each(|number| tilery_files::write(outputs.path().join(number.to_string()), b"new").unwrap());
            });
        });
        start.recv().unwrap();
        remove_all(|| {
            assert_eq!(outputs.path().read_dir().unwrap().count(), 20);
            assert!(!folder.path().exists());
        });
    });
}
