package object

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"time"

	"github.com/google/uuid"
)

// An EntityID identifies a thing through all of its versions.
type EntityID [16]byte

// NewEntityID returns a fresh UUIDv7.
func NewEntityID() EntityID { return EntityID(uuid.Must(uuid.NewV7())) }

// DeriveEntityID returns the UUIDv8 that these parts always give, so that the
// same outside record is one entity in every store.
func DeriveEntityID(kind Kind, parts ...string) EntityID {
	var input []byte
	for _, part := range append([]string{string(kind)}, parts...) {
		input = append(binary.BigEndian.AppendUint64(input, uint64(len(part))), part...)
	}
	sum := sha256.Sum256(input)
	id := EntityID(sum[:16])
	id[6] = id[6]&0x0f | 0x80
	id[8] = id[8]&0x3f | 0x80
	return id
}

// ParseEntityID reads a UUID.
func ParseEntityID(text string) (EntityID, error) {
	id, err := uuid.Parse(text)
	if err != nil {
		return EntityID{}, Invalidf("%q is not a UUID", text).WithRemedy("copy the whole ID")
	}
	return EntityID(id), nil
}

// IsZero reports whether id identifies nothing.
func (id EntityID) IsZero() bool { return id == EntityID{} }

// Compare orders IDs by their bytes.
func (id EntityID) Compare(other EntityID) int { return bytes.Compare(id[:], other[:]) }

func (id EntityID) String() string { return uuid.UUID(id).String() }

// MarshalText returns the UUID's text.
func (id EntityID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText reads a UUID.
func (id *EntityID) UnmarshalText(text []byte) (err error) {
	*id, err = ParseEntityID(string(text))
	return err
}

// UnmarshalCBOR reads exactly 16 bytes; the library would pad or cut others.
func (id *EntityID) UnmarshalCBOR(data []byte) error {
	if len(data) != 17 || data[0] != 0x50 {
		return Invalidf("expected an entity ID of 16 bytes")
	}
	*id = EntityID(data[1:])
	return nil
}

// A Time counts milliseconds since 1970, as its writer's clock had them.
// No status depends on one. JSON shows it in RFC 3339.
type Time int64

// TimeOf converts t.
func TimeOf(t time.Time) Time { return Time(t.UnixMilli()) }

// UTC converts t back.
func (t Time) UTC() time.Time { return time.UnixMilli(int64(t)).UTC() }

func (t Time) String() string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// MarshalText returns RFC 3339 text.
func (t Time) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads RFC 3339 text.
func (t *Time) UnmarshalText(text []byte) error {
	parsed, err := time.Parse(time.RFC3339, string(text))
	*t = TimeOf(parsed)
	return err
}
