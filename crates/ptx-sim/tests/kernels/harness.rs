use tilery_ptx_sim::{Counters, Device, Error, Launch};

pub const POISON: u32 = 0xffad_ffad;

/// A kernel with 4 KiB of shared memory, `tile`. At first `%in` and `%out` point to the buffers, `%t` is the thread's
/// number, and `%own`, `%my_in` and `%my_out` are the addresses of its word in each.
pub fn module(declarations: &str, body: &str) -> String {
    format!(
        ".version 7.8\n.target sm_90\n.address_size 64\n{declarations}
        .visible .entry test(.param .u64 .ptr .global .align 16 input, .param .u64 output) {{
        .reg .pred %p<8>; .reg .b16 %h<8>; .reg .b32 %r<16>, %t, %own; .reg .b64 %d<8>, %in, %out, %my_in, %my_out;
        .shared .align 128 .b8 tile[4096];
        ld.param.u64 %in, [input]; ld.param.u64 %out, [output]; mov.u32 %t, %tid.x;
        mov.u32 %own, tile; mad.lo.u32 %own, %t, 4, %own;
        mad.wide.u32 %my_in, %t, 4, %in; mad.wide.u32 %my_out, %t, 4, %out;
        {body}
        }}"
    )
}

pub fn launch(text: &str, shape: Launch, input: &[u32], outputs: usize) -> Result<(Vec<u32>, Counters), Error> {
    let device = Device::new();
    let kernel = device.load(text.as_bytes())?.kernel("test").unwrap();
    let buffers = [input.len(), outputs].map(|words| device.allocate(4 * words as u64).unwrap());
    device.write(buffers[0], &input.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())?;
    let arguments = buffers.map(u64::to_le_bytes).concat();
    let counters = device.launch(&kernel, &Launch { arguments: &arguments, instruction_limit: 100_000, ..shape })?;
    let mut bytes = vec![0; 4 * outputs];
    device.read(buffers[1], &mut bytes)?;
    Ok((bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect(), counters))
}

pub fn block(threads: u32) -> Launch<'static> {
    Launch::new([1; 3], [threads, 1, 1], &[])
}

/// Gives each thread's `%r0`. Word `i` of the input's 1024 is `1000 + i`.
pub fn run(threads: u32, body: &str) -> Result<(Vec<u32>, Counters), Error> {
    let text = module("", &format!("{body} st.global.b32 [%my_out], %r0;"));
    launch(&text, block(threads), &(1000..2024).collect::<Vec<_>>(), threads as usize)
}

#[track_caller]
pub fn expect(threads: u32, body: &str, of_thread: impl Fn(u32) -> u32) {
    let (results, _) = run(threads, body).unwrap_or_else(|error| panic!("{body}: {error}"));
    assert_eq!(results, (0..threads).map(of_thread).collect::<Vec<_>>(), "{body}");
}

/// The same words on every run.
pub fn random_words(count: usize) -> Vec<u32> {
    let mut state = 1u64;
    let mut next = || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 32) as u32
    };
    (0..count).map(|_| next()).collect()
}
