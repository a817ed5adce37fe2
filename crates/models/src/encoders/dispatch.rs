//! The macro that writes `enum Encoder` and its `match`es, whose arms would all be alike.
//!
//! Each arm only calls the `SentenceEncoder` method of the same name. A new encoder needs no change
//! here.

/// Takes a list of `Variant(Type) from section`. `Variant` is also a variant of `EncoderKind`, so a
/// kind that is not listed does not compile. `section` is the field of `EncoderConfigs` that holds the
/// encoder's settings. After `beside` come the encoders that are never a network's main one.
macro_rules! encoder_enum {
    (
        $($kind:ident($main:ty) from $section:ident),+;
        beside $($added:ident($other:ty)),+
    ) => {
        encoder_enum! { @modules $($kind($main),)+ $($added($other),)+ }

        impl EncoderKind {
            fn revision(self) -> u32 {
                match self {
                    $(Self::$kind => <$main>::REVISION,)+
                    Self::Plus => 0,
                }
            }

            fn uses_vectors(self) -> bool {
                match self {
                    $(Self::$kind => <$main>::USES_VECTORS,)+
                    Self::Plus => false,
                }
            }

            fn uses(self, configs: &EncoderConfigs, key: &str) -> bool {
                match self {
                    $(Self::$kind => {
                        key.starts_with(concat!(stringify!($section), "."))
                            && <$main>::uses(&configs.$section, key)
                    })+
                    Self::Plus => false,
                }
            }

            fn init(
                self,
                configs: &EncoderConfigs,
                resources: &Resources,
                init: &Init,
            ) -> Result<Option<Encoder>> {
                Ok(match self {
                    $(Self::$kind => {
                        Some(Encoder::$kind(<$main>::new(&configs.$section, resources, init)?))
                    })+
                    Self::Plus => None,
                })
            }
        }
    };

    (@modules $($variant:ident($encoder:ty),)+) => {
        /// One sentence encoder of a network. Its parameters are saved under the variant's name.
        #[derive(Module, Debug)]
        #[allow(clippy::large_enum_variant, reason = "a network holds only a few")]
        pub(crate) enum Encoder {
            $($variant($encoder),)+
        }

        /// What an encoder has prepared for one document.
        pub(crate) enum EncoderInput {
            $($variant(<$encoder as SentenceEncoder>::Input),)+
        }

        /// What an encoder has collated for one batch.
        #[allow(clippy::large_enum_variant, reason = "a batch holds only a few")]
        pub(crate) enum EncoderBatch {
            $($variant(<$encoder as SentenceEncoder>::Collated),)+
        }

        impl Encoder {
            pub(crate) fn width(&self) -> usize {
                match self {
                    $(Self::$variant(encoder) => encoder.width(),)+
                }
            }

            pub(crate) fn prepare(
                &self,
                documents: &[NumberedDocument<'_>],
                lexicon: &Lexicon,
            ) -> Result<Vec<EncoderInput>> {
                match self {
                    $(Self::$variant(encoder) => {
                        let inputs = encoder.prepare(documents, lexicon)?;
                        Ok(inputs.into_iter().map(EncoderInput::$variant).collect())
                    })+
                }
            }

            pub(crate) fn collate<'a>(
                &self,
                batch: &Batch<'_>,
                inputs: impl Iterator<Item = &'a EncoderInput>,
            ) -> EncoderBatch {
                match self {
                    $(Self::$variant(encoder) => {
                        let inputs = inputs.map(|input| match input {
                            EncoderInput::$variant(input) => input,
                            _ => unreachable!("an example goes to the network that prepared it"),
                        });
                        EncoderBatch::$variant(encoder.collate(batch, &inputs.collect::<Vec<_>>()))
                    })+
                }
            }

            pub(crate) fn forward(
                &self,
                batch: EncoderBatch,
                dropout: &mut SeededDropout,
            ) -> EncoderOutput {
                match (self, batch) {
                    $((Self::$variant(encoder), EncoderBatch::$variant(batch)) => {
                        encoder.forward(batch, dropout)
                    })+
                    _ => unreachable!("a batch goes to the network that collated it"),
                }
            }
        }
    };
}

pub(super) use encoder_enum;
