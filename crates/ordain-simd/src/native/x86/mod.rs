//! The AVX2 and AVX-512 vector types. Their operations are fast only when inlined into a function
//! that is compiled with the matching target features.

mod oct;
mod permute;
mod quad;
mod segments;

pub use oct::Avx512;
pub(crate) use oct::OctHandler;
pub use quad::Avx2;
pub(crate) use quad::QuadHandler;

/// Defines a token type whose values prove that the processor has the given target features, and
/// the type of the handlers that are compiled with those features.
macro_rules! feature_set {
    (
        $(#[$doc:meta])*
        $proof:ident($($feature:tt),+): $handler:ident of $lanes:ident lanes in $vector:ident
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $proof(());

        impl $proof {
            #[inline(always)]
            pub(crate) fn detect() -> Option<Self> {
                // Every kernel asks, so the answers for the features are joined once.
                static HAS_ALL: std::sync::LazyLock<bool> =
                    std::sync::LazyLock::new(|| $(is_x86_feature_detected!($feature))&&+);
                HAS_ALL.then_some(Self(()))
            }

            /// Runs `kernel`, which must be inlined to be compiled with this token's target
            /// features.
            #[inline(always)]
            pub fn run<T>(self, kernel: impl FnOnce() -> T) -> T {
                $(#[target_feature(enable = $feature)])+
                fn run<T>(kernel: impl FnOnce() -> T) -> T {
                    kernel()
                }
                // SAFETY: `self` exists only if the processor has these target features.
                unsafe { run(kernel) }
            }
        }

        /// A pointer to a handler. It uses the System V calling convention, which unlike
        /// `extern "C"` passes eight vectors in registers on every operating system.
        #[allow(improper_ctypes_definitions, reason = "only Rust calls it")]
        pub struct $handler<R: InstrSet>(handler_type!(unsafe extern "sysv64-unwind", $vector));

        impl<R: InstrSet> $handler<R> {
            pub(crate) fn of<A: Action<R>>() -> Self {
                Self(handler::<R, A>)
            }

            /// Calls the handler. Passing these vectors by value requires their target features.
            $(#[target_feature(enable = $feature)])+
            #[inline]
            fn call(&self, [a, b, c, d, e, f, g, h]: Strip<$vector>, args: HandlerArgs<R>) -> usize {
                let HandlerArgs { instrs, numbers, lane, state } = args;
                // SAFETY: the handler requires the same target features as this function.
                unsafe { (self.0)(a, b, c, d, e, f, g, h, instrs, numbers, lane, state) }
            }
        }

        handler!(
            $(#[target_feature(enable = $feature)])+
            #[allow(improper_ctypes_definitions, reason = "only Rust calls it")]
            extern "sysv64-unwind" fn handler($proof(()), $vector), $lanes
        );
    };
}

/// Defines vector methods whose bodies are expressions of intrinsics.
macro_rules! methods {
    ($($name:ident($own:ident $(, $arg:ident)*) => $result:expr),+ $(,)?) => {$(
        #[inline(always)]
        fn $name(self $(, Self($arg): Self)*) -> Self {
            let $own = self.0;
            // SAFETY: a value of the vector type exists only if the processor has its instructions.
            Self(unsafe { $result })
        }
    )+};
}

macro_rules! operators {
    ($vector:ident: $($trait:ident::$name:ident => $instruction:ident),+ $(,)?) => {$(
        impl std::ops::$trait for $vector {
            type Output = Self;
            methods!($name(a, b) => $instruction(a, b));
        }
    )+};
}

/// Calls a comparison intrinsic, turning the run-time `Compare` into the constant that it needs.
macro_rules! compare {
    ($instruction:ident($op:expr, $a:expr, $b:expr)) => {
        match $op {
            Compare::Eq => $instruction::<_CMP_EQ_OQ>($a, $b),
            Compare::Ne => $instruction::<_CMP_NEQ_UQ>($a, $b),
            Compare::Lt => $instruction::<_CMP_LT_OQ>($a, $b),
            Compare::Le => $instruction::<_CMP_LE_OQ>($a, $b),
            Compare::Gt => $instruction::<_CMP_GT_OQ>($a, $b),
            Compare::Ge => $instruction::<_CMP_GE_OQ>($a, $b),
        }
    };
}

use {compare, feature_set, methods, operators};
