package olean

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"runtime/debug"
	"unicode/utf8"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// A pointer is one word of a file: the address that an object would have if the
// file were mapped where it asks to be, or, if odd, twice a small number plus one.
type pointer uint64

// boxedZero is 0, the empty list, the anonymous name and any other first constructor without fields.
const boxedZero pointer = 1

// The tags of the objects that are not constructors.
const (
	tagArray  = 246
	tagString = 249
	tagBigNat = 250
)

// An object is the rest of a part from where an object starts. Its first word
// holds its number of fields and its tag; its fields follow, and then its scalars.
type object struct {
	at   pointer
	data []byte
}

// unreadable is the panic by which reading gives up.
type unreadable string

func fail(format string, args ...any) { panic(unreadable(fmt.Sprintf(format, args...))) }

// guard runs read, and turns its failures into errors. A mapped file that someone cuts short faults.
func (m *Module) guard(read func()) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch p := recover().(type) {
		case nil:
		case unreadable:
			err = &Error{Path: m.path, Reason: string(p)}
		case interface{ Addr() uintptr }:
			err = &Error{Path: m.path, Reason: "it changed while it was read"}
		case error:
			if !errors.Is(p, term.ErrFull) {
				panic(p)
			}
			err = p
		default:
			panic(p)
		}
	}()
	read()
	return nil
}

func (m *Module) object(p pointer) object {
	for i := range m.parts {
		part := &m.parts[i]
		if offset := uint64(p) - part.base; p%8 == 0 && offset >= headerSize && offset <= uint64(len(part.data))-8 {
			return object{p, part.data[offset:]}
		}
	}
	fail("a pointer leads out of the file")
	return object{}
}

// constructor returns the object at p, which must have this tag and this many fields.
func (m *Module) constructor(p pointer, tag, fields int) object {
	o := m.object(p)
	o.expect(tag, fields)
	return o
}

func (o object) tag() int { return int(o.data[7]) }

func (o object) expect(tag, fields int) {
	if o.tag() != tag || int(o.data[6]) != fields {
		fail("an object has an unknown shape")
	}
}

func (o object) bytes(offset, size uint64) []byte {
	if length := uint64(len(o.data)); offset > length || size > length-offset {
		fail("an object is cut off")
	}
	return o.data[offset : offset+size]
}

func (o object) word(i uint64) uint64 { return binary.LittleEndian.Uint64(o.bytes(8*i, 8)) }

// field returns a field. Lean writes an object after all that it points to, and
// holding a file to that rules out cycles.
func (o object) field(i uint64) pointer {
	p := pointer(o.word(1 + i))
	if p&1 == 0 && p >= o.at {
		fail("an object points to a later one")
	}
	return p
}

// scalar returns the byte at this offset after the fields.
func (o object) scalar(offset uint64, most byte) byte {
	b := o.bytes(8+8*uint64(o.data[6])+offset, 1)[0]
	if b > most {
		fail("a flag is out of range")
	}
	return b
}

func (o object) flag(offset uint64) bool { return o.scalar(offset, 1) == 1 }

// An array has its length and capacity where a constructor has its first two fields.
type array struct {
	object
	len int
}

func (m *Module) array(p pointer) array {
	o := m.object(p)
	if o.tag() != tagArray || o.word(1) > min(uint64(len(o.data))/8, math.MaxInt32) {
		fail("an array is malformed")
	}
	return array{o, int(o.word(1))}
}

func (a array) item(i int) pointer { return a.field(2 + uint64(i)) }

// A cursor reads a module within an allowance. Objects may be shared, so a
// small file could otherwise make its reader copy one long list or text without end.
type cursor struct {
	*Module
	allowance int64
}

func (m *Module) cursor() cursor { return cursor{m, 1<<20 + 64*m.size} }

func (c *cursor) spend(bytes int) {
	if c.allowance -= int64(bytes); c.allowance < 0 {
		fail("it unfolds to far more than its size")
	}
}

// text returns a string's bytes, which lie in the file.
func (c *cursor) text(p pointer) []byte {
	o := c.object(p)
	if o.tag() != tagString {
		fail("a string is malformed")
	}
	text := o.bytes(32, o.word(1)-1) // Its size counts a final NUL.
	c.spend(len(text))
	return text
}

func (c *cursor) string(p pointer) string {
	text := string(c.text(p))
	if !utf8.ValidString(text) {
		fail("a string is not UTF-8")
	}
	return text
}

// natural reads a number. A large one is GMP's: a count of limbs, and their address.
func (c *cursor) natural(p pointer) *big.Int {
	if p&1 != 0 {
		return new(big.Int).SetUint64(uint64(p >> 1))
	}
	o := c.object(p)
	if o.tag() != tagBigNat || !c.gmp || o.word(1)>>63 != 0 {
		fail("a number has an unknown shape")
	}
	limbs := o.bytes(o.word(2)-uint64(p), 8*(o.word(1)>>32))
	c.spend(len(limbs))
	digits := make([]byte, len(limbs))
	for i, b := range limbs {
		digits[len(digits)-1-i] = b
	}
	return new(big.Int).SetBytes(digits)
}

func (c *cursor) uint64(p pointer) uint64 {
	if p&1 != 0 {
		return uint64(p >> 1)
	}
	n := c.natural(p)
	if !n.IsUint64() {
		fail("a number in a name is too large")
	}
	return n.Uint64()
}

func count(p pointer) uint32 {
	if p&1 == 0 || p>>1 > math.MaxUint32 {
		fail("an index is too large")
	}
	return uint32(p >> 1)
}

func list[T any](c *cursor, p pointer, items []T, item func(pointer) T) []T {
	for p != boxedZero {
		cell := c.constructor(p, 1, 2)
		c.spend(8)
		items, p = append(items, item(cell.field(0))), cell.field(1)
	}
	return items
}

// namePart takes apart a name other than the anonymous one. A string component is not nil.
func (c *cursor) namePart(p pointer) (prefix pointer, str []byte, num uint64) {
	o := c.object(p)
	c.spend(8)
	if o.tag() == 1 {
		o.expect(1, 2)
		return o.field(0), c.text(o.field(1)), 0
	}
	o.expect(2, 2)
	return o.field(0), nil, c.uint64(o.field(1))
}
