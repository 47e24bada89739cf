// Package object defines what mcl stores and how it is named. It does no I/O.
//
// A block is either raw bytes or strict DAG-CBOR, named by its [CID]. A typed
// block is a map {type, schema, content} with an optional salt; [Encode] and
// [Decode] convert between such blocks and the [Body] types of this package.
// A [Version] says who recorded a body, when, and as which entity.
//
// Equal bodies encode to equal bytes in every release, so a CID never changes
// its meaning. Decoding a block does not make it trusted: package verify
// decides that.
package object
