//! Topic segmentation: cut a document where its subject changes.
