package object

import (
	"bytes"
	"crypto/sha256"
	"encoding/base32"
	"strings"

	"github.com/ipfs/go-cid"
)

// A Codec says how a block's bytes are read.
type Codec byte

// The two codecs, by their multicodec numbers.
const (
	Raw     Codec = cid.Raw
	DagCBOR Codec = cid.DagCBOR
)

// CIDSize is the length of a CID in binary.
const CIDSize = 4 + sha256.Size

// A CID names a block: CIDv1, raw or dag-cbor, SHA-256. The zero value names
// nothing. Inside a body, a CID is a needed link: packs follow it.
type CID struct {
	codec Codec
	sum   [sha256.Size]byte
}

// Sum returns the CID of data.
func Sum(codec Codec, data []byte) CID { return CID{codec, sha256.Sum256(data)} }

// ParseCID reads a CID from its text, in any multibase.
func ParseCID(text string) (CID, error) {
	parsed, err := cid.Decode(text)
	if err != nil {
		return CID{}, Invalidf("%q is not a CID", text).WithRemedy("copy the whole CID, which starts with baf")
	}
	return CIDFromBytes(parsed.Bytes())
}

// CIDFromBytes reads a CID from its binary form.
func CIDFromBytes(b []byte) (CID, error) {
	c, ok := cutCID(b)
	if !ok {
		return CID{}, Invalidf("%x is not a CIDv1 of a raw or dag-cbor block under SHA-256", b[:min(len(b), 64)]).
			WithRemedy("use a CID that mcl printed")
	}
	return c, nil
}

func cutCID(b []byte) (CID, bool) {
	if len(b) != CIDSize || b[0] != 1 || b[2] != 0x12 || b[3] != sha256.Size {
		return CID{}, false
	}
	codec := Codec(b[1])
	return CID{codec, [sha256.Size]byte(b[4:])}, codec == Raw || codec == DagCBOR
}

// Codec returns how the block is read.
func (c CID) Codec() Codec { return c.codec }

// Digest returns the SHA-256 of the block.
func (c CID) Digest() [sha256.Size]byte { return c.sum }

// IsZero reports whether c names nothing.
func (c CID) IsZero() bool { return c.codec == 0 }

// Append appends the binary form to b.
func (c CID) Append(b []byte) []byte {
	return append(append(b, 1, byte(c.codec), 0x12, sha256.Size), c.sum[:]...)
}

// Bytes returns the binary form.
func (c CID) Bytes() []byte { return c.Append(make([]byte, 0, CIDSize)) }

// Compare orders CIDs by their binary form.
func (c CID) Compare(other CID) int {
	if c.codec != other.codec {
		return int(c.codec) - int(other.codec)
	}
	return bytes.Compare(c.sum[:], other.sum[:])
}

var base32Lower = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567").WithPadding(base32.NoPadding)

func (c CID) String() string {
	if c.IsZero() {
		return ""
	}
	return "b" + base32Lower.EncodeToString(c.Bytes())
}

// Short returns a prefix of the text form that holds 55 bits of the hash.
func (c CID) Short() string {
	text := c.String()
	return text[:min(len(text), 19)]
}

// CIDPrefixRange returns the least and greatest binary CIDs whose text can
// start with prefix, or false if none can.
func CIDPrefixRange(prefix string) (low, high []byte, ok bool) {
	const digits = (CIDSize*8 + 4) / 5
	rest, found := strings.CutPrefix(prefix, "b")
	if !found || len(rest) > digits {
		return nil, nil, false
	}
	low, errLow := base32Lower.DecodeString(rest + strings.Repeat("a", digits-len(rest)))
	high, errHigh := base32Lower.DecodeString(rest + strings.Repeat("7", digits-len(rest)))
	return low, high, errLow == nil && errHigh == nil
}

// MarshalText returns the text form.
func (c CID) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads the text form; empty text gives the zero CID.
func (c *CID) UnmarshalText(text []byte) (err error) {
	*c = CID{}
	if len(text) > 0 {
		*c, err = ParseCID(string(text))
	}
	return err
}

// linkHeader is tag 42, a 37-byte string, and the identity multibase prefix.
var linkHeader = []byte{0xd8, 42, 0x58, CIDSize + 1, 0}

// MarshalCBOR writes an IPLD link.
func (c CID) MarshalCBOR() ([]byte, error) {
	if c.IsZero() {
		return nil, Invalidf("a required link is empty")
	}
	return c.Append(append(make([]byte, 0, len(linkHeader)+CIDSize), linkHeader...)), nil
}

// UnmarshalCBOR reads an IPLD link.
func (c *CID) UnmarshalCBOR(data []byte) (err error) {
	rest, found := bytes.CutPrefix(data, linkHeader)
	if !found {
		return Invalidf("expected a link to a raw or dag-cbor block")
	}
	*c, err = CIDFromBytes(rest)
	return err
}

// A Mention names a block without needing it: packs do not follow it.
// It is stored as plain bytes, so IPLD tools do not follow it either.
type Mention struct{ CID }

var mentionHeader = []byte{0x58, CIDSize}

// MarshalCBOR writes the CID as a byte string.
func (m Mention) MarshalCBOR() ([]byte, error) {
	if m.IsZero() {
		return nil, Invalidf("a required mention is empty")
	}
	return m.Append(bytes.Clone(mentionHeader)), nil
}

// UnmarshalCBOR reads the CID from a byte string.
func (m *Mention) UnmarshalCBOR(data []byte) (err error) {
	rest, found := bytes.CutPrefix(data, mentionHeader)
	if !found {
		return Invalidf("expected a CID as a byte string")
	}
	m.CID, err = CIDFromBytes(rest)
	return err
}

// A Block is stored bytes with their name.
type Block struct {
	CID  CID
	Data []byte
}

// NewBlock names data.
func NewBlock(codec Codec, data []byte) Block { return Block{Sum(codec, data), data} }

// Check confirms that the bytes have that name, are within the limits and,
// for DAG-CBOR, are canonical.
func (b Block) Check() error {
	if len(b.Data) > MaxBlockSize {
		return tooLarge(len(b.Data))
	}
	if Sum(b.CID.codec, b.Data) != b.CID {
		return Errorf(No, CodeCorrupt, "the bytes of %s do not have that hash", b.CID).
			WithObject(b.CID.String()).WithRemedy("get the object again from an intact copy")
	}
	if b.CID.codec == DagCBOR {
		return ValidateCBOR(b.Data)
	}
	return nil
}
