//! Wrappers for the pointers that C passes. Rust code cannot construct them, so each is null or
//! valid for the call, as the header requires of callers.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use ordain::{Diagnostic, Error};

use crate::error::misuse;

/// An output parameter, which may be null or point to uninitialised memory.
pub type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

/// Unwraps a nullable pointer argument, or yields an error that names the argument if it is null.
macro_rules! needed {
    ($argument:ident) => {
        $argument.ok_or_else(|| $crate::pointers::null(concat!("`", stringify!($argument), "`")))
    };
}
pub(crate) use needed;

#[cold]
pub fn null(what: &str) -> Error {
    misuse(format!("{what} is NULL"))
}

/// A `const char *` that ends in a NUL.
#[repr(transparent)]
pub struct Text(*const c_char);

impl Text {
    pub fn get(&self) -> Result<&str, Error> {
        // SAFETY: the caller promises a NUL-terminated string.
        unsafe { terminated(self.0) }
    }
}

/// # Safety
///
/// `start` is null, or a string that ends in a NUL and lasts for `'a`.
pub unsafe fn terminated<'a>(start: *const c_char) -> Result<&'a str, Error> {
    if start.is_null() {
        return Err(null("a text"));
    }
    // SAFETY: `start` is not null, so the caller promises a NUL-terminated string.
    utf8(unsafe { CStr::from_ptr(start) }.to_bytes())
}

#[inline]
pub fn utf8(bytes: &[u8]) -> Result<&str, Error> {
    str::from_utf8(bytes).map_err(|error| {
        let sound = &bytes[..error.valid_up_to()];
        let line = 1 + sound.iter().filter(|&&byte| byte == b'\n').count();
        let near = String::from_utf8_lossy(&bytes[sound.len().saturating_sub(20)..=sound.len()]);
        let message = format!("a text is not UTF-8, at {near:?} in its line {line}");
        Diagnostic::error("encoding", message)
            .with_hint("`ordain_builder_files` also reads UTF-16 and legacy encodings")
            .into()
    })
}

/// A `const T *` whose count is another argument.
#[repr(transparent)]
pub struct Array<T>(*const T);

impl<T> Array<T> {
    /// Returns the array as a slice. `count` must be the length that C passed with the pointer.
    pub fn get(&self, count: usize) -> Result<&[T], Error> {
        // SAFETY: the C caller promises that the array has `count` elements.
        unsafe { counted(self.0, count) }
    }
}

impl Array<Text> {
    pub fn texts(&self, count: usize) -> Result<Vec<&str>, Error> {
        self.get(count)?.iter().map(Text::get).collect()
    }
}

/// # Safety
///
/// `start` is null, or has `count` elements that last unchanged for `'a`.
#[inline]
pub unsafe fn counted<'a, T>(start: *const T, count: usize) -> Result<&'a [T], Error> {
    match count {
        0 => Ok(&[]),
        _ if start.is_null() => Err(null("an array with elements")),
        _ if std::alloc::Layout::array::<T>(count).is_err() => {
            Err(misuse(format!("no array has {count} elements")))
        }
        // SAFETY: `start` is not null, so the caller promises `count` valid elements.
        _ => Ok(unsafe { std::slice::from_raw_parts(start, count) }),
    }
}

/// A `T *` for results, which may overlap the inputs and so is never borrowed.
#[repr(transparent)]
pub struct Results<T>(*mut T);

impl<T: Copy + Default> Results<T> {
    /// Copies a column to C's array. `count` must be the length that C passed with the pointer.
    pub fn copy(self, count: usize, column: &[T]) -> Result<(), Error> {
        if column.len() != count {
            return Err(misuse(format!("there are {} entities, not {count}", column.len())));
        }
        self.fill(count, T::default(), |results| {
            results.copy_from_slice(column);
            Ok(())
        })
    }

    /// Lets `compute` fill a buffer of blanks, then copies the buffer to C's array. `count` must be
    /// the length that C passed with the pointer.
    pub fn fill(
        self,
        count: usize,
        blank: T,
        compute: impl FnOnce(&mut [T]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if count > 0 && self.0.is_null() {
            return Err(null("the array for the results"));
        }
        let mut numbers = Vec::new();
        numbers
            .try_reserve_exact(count)
            .map_err(|_| misuse(format!("{count} rows are too many")))?;
        numbers.resize(count, blank);
        compute(&mut numbers)?;
        if count > 0 {
            // SAFETY: the C caller promises room for `count` numbers, and `numbers` is a separate
            // allocation.
            unsafe { self.0.copy_from_nonoverlapping(numbers.as_ptr(), count) };
        }
        Ok(())
    }
}

/// The layout of C's `ordain_bytes`.
#[repr(C)]
pub struct Bytes {
    data: *mut u8,
    length: usize,
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        let bytes = Box::into_raw(bytes.into_boxed_slice());
        Self { data: bytes.cast(), length: bytes.len() }
    }
}

#[unsafe(no_mangle)]
extern "C" fn ordain_bytes_clear(bytes: Option<&mut Bytes>) {
    if let Some(bytes) = bytes.filter(|bytes| !bytes.data.is_null()) {
        // SAFETY: the C caller promises that `bytes` came from `Bytes::from`.
        drop(unsafe {
            Box::from_raw(std::ptr::slice_from_raw_parts_mut(bytes.data, bytes.length))
        });
        *bytes = Bytes { data: std::ptr::null_mut(), length: 0 };
    }
}
