use crate::assemble::{assemble, bytes, start};
use tilery_abi::module::{BYTECODE_VERSION, Dependency, Import};
use tilery_abi::{hal, parameters};
use tilery_runtime::Module;

#[test]
fn another_version_of_bytecode_is_named_with_ours() {
    let mut file = bytes(&assemble(&[("main", "0v_v", "return ()")]));
    let (major, minor) = BYTECODE_VERSION;
    let encode = |major: u16, minor: u16| [minor.to_le_bytes(), major.to_le_bytes()].concat();
    let at = 4 * file.chunks(4).position(|word| word == encode(major, minor)).unwrap();
    for theirs in [(major - 1, minor), (major, minor + 1), (major + 1, 0)] {
        file[at..at + 4].copy_from_slice(&encode(theirs.0, theirs.1));
        let error = Module::from_bytes(file.clone()).unwrap_err().to_string();
        let both = format!("version {}.{}, and this runtime reads version {major}.{minor}", theirs.0, theirs.1);
        assert!(error.contains(&both), "{error}");
    }
}

#[test]
fn another_version_of_an_imported_module_is_named_with_ours() {
    let outcome = |name: &str, minimum_version, optional, signature: &str| {
        let mut module = assemble(&[("main", "0v_v", "return ()")]);
        let import = Import { name: "hal.fence.create".into(), signature: signature.into(), optional: false };
        module.imports.push(import);
        module.dependencies = vec![Dependency { name: name.into(), minimum_version, optional }];
        start(&module).err().map(|error| error.to_string())
    };
    for (name, needed, provided, signature) in [
        ("hal", hal::VERSION + 1, hal::VERSION, "0rI_r"),
        ("hal", hal::VERSION - 1, hal::VERSION, "0ri_r"),
        ("io_parameters", parameters::VERSION + 2, parameters::VERSION, "0rI_r"),
    ] {
        let error = outcome(name, needed, false, signature).unwrap();
        let both = format!("version {needed} of {name}, and this runtime provides version {provided};");
        assert!(error.contains(&both), "{error}");
    }
    assert_eq!(outcome("hal", hal::VERSION - 1, false, "0rI_r"), None);
    assert_eq!(outcome("io_parameters", parameters::VERSION + 1, true, "0rI_r"), None);
}

#[test]
fn an_import_that_an_older_version_had_is_refused_with_both_versions() {
    let mut module = assemble(&[("main", "0v_v", "call hal.gone () ()  return ()")]);
    module.dependencies = vec![Dependency { name: "hal".into(), minimum_version: 2, optional: false }];
    let error = start(&module).unwrap_err().to_string();
    assert!(
        error.contains(&format!("version 2 of hal, and this runtime provides version {};", hal::VERSION)),
        "{error}"
    );
}
