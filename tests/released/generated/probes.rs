// Written by `usdt gen`. Edit the provider, not this file.

/// The provider's C types.
#[allow(dead_code, missing_docs, nonstandard_style, clippy::all, clippy::pedantic)]
pub mod types {
    #[derive(Clone, Copy)]
    #[repr(C)]
    pub struct small {
        pub a: i16,
        pub b: i16,
    }

    #[derive(Clone, Copy)]
    #[repr(C)]
    pub struct pair {
        pub x: i64,
        pub y: i64,
    }

    #[derive(Clone, Copy)]
    #[repr(C)]
    pub struct big {
        pub words: [i64; 3],
    }
}

#[allow(dead_code, missing_docs, nonstandard_style, clippy::all, clippy::pedantic)]
pub mod old {
    /// Numbers of each width.
    #[inline(always)]
    pub fn numbers(byte: u8, negative: i32, wide: u64, flag: bool, real: f64) {
        ::usdt_sys::probe!(old, numbers,
            @declared("byte", "uint8_t") byte,
            @declared("negative", "int32_t") negative,
            @declared("wide", "uint64_t") wide,
            @declared("flag", "bool") flag,
            @declared("real", "double") real);
    }

    /// Whether `numbers` is being traced.
    #[inline(always)]
    pub fn numbers_enabled() -> bool {
        ::usdt_sys::enabled!(old, numbers)
    }

    #[inline(always)]
    pub fn text(name: &::core::ffi::CStr, path: &str, body: &[u8], address: *const ::core::ffi::c_void) {
        ::usdt_sys::probe!(old, text,
            @declared("name", "string") name,
            @declared("path", "str") path,
            @declared("body", "bytes") body,
            @declared("address", "void *") address);
    }

    /// Whether `text` is being traced.
    #[inline(always)]
    pub fn text_enabled() -> bool {
        ::usdt_sys::enabled!(old, text)
    }

    #[inline(always)]
    pub fn structs(one: super::types::small, two: super::types::pair, three: super::types::big) {
        ::usdt_sys::probe!(old, structs,
            @declared("one", "small") @by_size one,
            @declared("two", "pair") @by_size two,
            @declared("three", "big") @by_size three);
    }

    /// Whether `structs` is being traced.
    #[inline(always)]
    pub fn structs_enabled() -> bool {
        ::usdt_sys::enabled!(old, structs)
    }
}
