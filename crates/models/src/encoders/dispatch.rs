//! The macro that writes `enum Encoder` and its `match`es, whose arms would all be alike.
//!
//! Each arm only calls the `SentenceEncoder` method of the same name. A new encoder needs no change
//! here.

/// Takes a list of `Variant(Type) from section`. `Variant` is also a variant of `EncoderKind`, and
/// `section` is the field of `Architecture` that holds the encoder's settings. After `without` come
/// the kinds that have no encoder, so a kind that is in neither list does not compile.
macro_rules! encoder_enum {
    ($($variant:ident($encoder:ty) from $section:ident),+; without $($other:ident),+) => {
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

        /// The sections of the settings that belong to an encoder.
        const SECTIONS: &[&str] = &[$(stringify!($section)),+];

        impl EncoderKind {
            fn revision(self) -> Option<u32> {
                match self {
                    $(Self::$variant => Some(<$encoder>::REVISION),)+
                    $(Self::$other)|+ => None,
                }
            }

            fn uses_vectors(self) -> bool {
                match self {
                    $(Self::$variant => <$encoder>::USES_VECTORS,)+
                    $(Self::$other)|+ => false,
                }
            }

            /// Whether this encoder reads `key`, which is in `section`.
            fn uses(self, config: &Architecture, section: &str, key: &str) -> bool {
                match self {
                    $(Self::$variant => {
                        section == stringify!($section) && <$encoder>::uses(&config.$section, key)
                    })+
                    $(Self::$other)|+ => false,
                }
            }

            fn init(
                self,
                config: &Architecture,
                resources: &Resources,
                init: &Init,
            ) -> Result<Option<Encoder>> {
                Ok(match self {
                    $(Self::$variant => {
                        Some(Encoder::$variant(<$encoder>::new(&config.$section, resources, init)?))
                    })+
                    $(Self::$other)|+ => None,
                })
            }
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

            pub(crate) fn forward<'a>(
                &self,
                batch: &Batch<'_>,
                inputs: impl Iterator<Item = &'a EncoderInput>,
                dropout: &mut SeededDropout,
            ) -> EncoderOutput {
                match self {
                    $(Self::$variant(encoder) => {
                        let inputs = inputs.map(|input| match input {
                            EncoderInput::$variant(input) => input,
                            _ => unreachable!("an example goes to the network that prepared it"),
                        });
                        encoder.forward(batch, &Vec::from_iter(inputs), dropout)
                    })+
                }
            }
        }
    };
}

pub(super) use encoder_enum;
