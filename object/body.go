package object

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/fxamacker/cbor/v2"
)

const (
	// codeMalformedObject means that an object lacks a field that its kind requires, or has one that it forbids.
	codeMalformedObject = "malformed_object"
	// codeUntypedObject means that a block is no mcl object.
	codeUntypedObject = "untyped_object"
	// codeWrongKind means that a name or link leads to another kind of object than is needed.
	codeWrongKind = "wrong_kind"
)

// Schema is the schema version of a body that uses only the fields of format 1.
const Schema = 1

// An extended body has fields that format 1 lacks. One that uses any of them is
// written with schema version 2, so that an older mcl refuses it and says why.
type extended interface{ needsSchema2() bool }

func schemaOf(body Body) int {
	if e, ok := body.(extended); ok && e.needsSchema2() {
		return 2
	}
	return Schema
}

// A Kind is the type of a body, and of the entity that a version of it belongs to.
type Kind string

// A Body is typed content. Pointers to this package's body structs implement it.
type Body interface{ Kind() Kind }

// A validator is a body with rules beyond its field types.
type validator interface{ validate() error }

var kinds = map[Kind]func() Body{}

// register makes a body type decodable. Each type's file calls it from init.
func register[T any, P interface {
	*T
	Body
}]() {
	kinds[P(new(T)).Kind()] = func() Body { return P(new(T)) }
}

// Kinds lists the body types in order.
func Kinds() []Kind { return slices.Sorted(maps.Keys(kinds)) }

// New returns an empty body of that kind, or nil if there is no such kind.
func New(kind Kind) Body {
	if create, ok := kinds[kind]; ok {
		return create()
	}
	return nil
}

type envelope[C any] struct {
	Salt    []byte `cbor:"salt,omitempty"`
	Type    Kind   `cbor:"type"`
	Schema  int    `cbor:"schema"`
	Content C      `cbor:"content"`
}

const saltSize = 16

var (
	encoder = mustMode(cbor.EncOptions{
		Sort:          cbor.SortLengthFirst,
		IndefLength:   cbor.IndefLengthForbidden,
		NilContainers: cbor.NilContainerAsEmpty,
	}.EncMode())
	decoder = mustMode(cbor.DecOptions{
		MaxNestedLevels:   MaxNesting + 1,
		MaxArrayElements:  MaxBlockSize,
		MaxMapPairs:       MaxBlockSize,
		ExtraReturnErrors: cbor.ExtraDecErrorUnknownField,
		FieldNameMatching: cbor.FieldNameMatchingCaseSensitive,
		UTF8:              cbor.UTF8DecodeInvalid, // ValidateCBOR has looked already
	}.DecMode())
)

func mustMode[M any](mode M, err error) M {
	if err != nil {
		panic(err)
	}
	return mode
}

// Encode validates a body and returns its block.
func Encode(body Body) (Block, error) { return encode(body, nil) }

// EncodeSalted is [Encode] for a restricted body. The random salt keeps
// anyone from confirming a guess at the content from its CID.
func EncodeSalted(body Body) (Block, error) {
	salt := make([]byte, saltSize)
	_, _ = rand.Read(salt) // documented never to fail
	return encode(body, salt)
}

func encode(body Body, salt []byte) (Block, error) {
	if err := validate(body); err != nil {
		return Block{}, err
	}
	data, err := encoder.Marshal(envelope[Body]{salt, body.Kind(), schemaOf(body), body})
	if err != nil {
		return Block{}, malformed(body.Kind(), err)
	}
	// The encoder passes invalid UTF-8 through.
	if err := ValidateCBOR(data); HasCode(err, CodeLimit) {
		return Block{}, err
	} else if err != nil {
		return Block{}, Invalidf("the %s holds text that is not UTF-8", body.Kind()).WithRemedy("save the text as UTF-8")
	}
	return NewBlock(DagCBOR, data), nil
}

func validate(body Body) error {
	if v, ok := body.(validator); ok {
		return v.validate()
	}
	return nil
}

func malformed(kind Kind, cause error) error {
	return Errorf(BadInput, codeMalformedObject, "not a well-formed %s: %w", kind, cause).
		WithRemedy("compare it with schemas/%s.schema.json", kind)
}

var (
	saltedPrefix = []byte("\xa4\x64salt\x50")
	typeKey      = []byte("\x64type")
	schemaKey    = []byte("\x66schema")
	contentKey   = []byte("\x67content")
)

// IsSalted reports whether data is a restricted body.
func IsSalted(data []byte) bool {
	return len(data) > len(saltedPrefix)+saltSize && bytes.HasPrefix(data, saltedPrefix)
}

// Unsalted returns the bytes that a body would have without its salt.
func Unsalted(data []byte) []byte {
	if !IsSalted(data) {
		return data
	}
	return append([]byte{0xa3}, data[len(saltedPrefix)+saltSize:]...)
}

// split takes an envelope apart. Canonical order fixes where each key stands.
func split(data []byte) (kind Kind, schema uint64, content []byte, ok bool) {
	s := scanner{data: data, at: 1}
	if IsSalted(data) {
		s.at = len(saltedPrefix) + saltSize
	} else if len(data) == 0 || data[0] != 0xa3 {
		return "", 0, nil, false
	}
	skip := func(key []byte) bool {
		got, err := s.take(uint64(len(key)))
		return err == nil && bytes.Equal(got, key)
	}
	if !skip(typeKey) {
		return "", 0, nil, false
	}
	major, length, err := s.head()
	if err != nil || major != majorText {
		return "", 0, nil, false
	}
	name, err := s.take(length)
	if err != nil || !skip(schemaKey) {
		return "", 0, nil, false
	}
	major, schema, err = s.head()
	if err != nil || major != 0 || !skip(contentKey) {
		return "", 0, nil, false
	}
	return Kind(name), schema, data[s.at:], true
}

// KindOf returns the type that a block says it has, or "" if it is untyped.
func KindOf(b Block) Kind {
	if b.CID.codec != DagCBOR {
		return ""
	}
	kind, _, _, _ := split(b.Data)
	return kind
}

// Decode reads a typed block. It refuses unknown types, schema versions and fields.
func Decode(data []byte) (Body, error) {
	if err := ValidateCBOR(data); err != nil {
		return nil, err
	}
	kind, schema, content, ok := split(data)
	if !ok {
		return nil, Errorf(BadInput, codeUntypedObject, "the block is not an mcl object").
			WithRemedy("read it with `mcl cat-object --raw`")
	}
	body := New(kind)
	if _, isExtended := body.(extended); body == nil || schema != Schema && (schema != 2 || !isExtended) {
		return nil, Errorf(BadInput, CodeUnknownSchema, "this mcl does not know %q objects of schema version %d", kind, schema).
			WithRemedy("upgrade mcl")
	}
	if content[0]>>5 != majorMap {
		return nil, malformed(kind, errors.New("its content is not a map"))
	}
	if err := decoder.Unmarshal(content, body); err != nil {
		return nil, malformed(kind, err)
	}
	if int(schema) != schemaOf(body) {
		return nil, malformed(kind, fmt.Errorf("its fields are not those of schema version %d", schema))
	}
	if err := validate(body); err != nil {
		return nil, err
	}
	return body, nil
}

// A Getter reads blocks. For one that it does not hold it returns [Missing].
type Getter interface {
	Get(CID) ([]byte, error)
}

// A Putter stores blocks.
type Putter interface {
	Put(Block) error
}

// Load reads and decodes a body of the type B, such as *[Claim] or [Body].
func Load[B Body](from Getter, c CID) (B, error) {
	var none B
	data, err := from.Get(c)
	if err != nil {
		return none, err
	}
	if c.codec != DagCBOR {
		return none, wrongKind(c, "file")
	}
	body, err := Decode(data)
	if err != nil {
		return none, err
	}
	typed, ok := body.(B)
	if !ok {
		return none, wrongKind(c, body.Kind())
	}
	return typed, nil
}

func wrongKind(c CID, found Kind) error {
	return Errorf(BadInput, codeWrongKind, "%s is a %s, which does not fit here", c, found).
		WithObject(c.String()).WithRemedy("see what it is with `mcl show %s`", c.Short())
}

// Save encodes a body, stores it and returns its CID.
func Save(to Putter, body Body) (CID, error) {
	block, err := Encode(body)
	if err != nil {
		return CID{}, err
	}
	return block.CID, to.Put(block)
}
