fn main() -> Result<(), Box<dyn std::error::Error>> {
    let options = tilery::CompileOptions::default().dim("batch", 1);
    tilery::build("../digits/model.onnx", "digits.vmfb", &options)?;
    Ok(())
}
