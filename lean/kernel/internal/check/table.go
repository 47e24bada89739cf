package check

import "math/bits"

// A table is a hash table from nonzero keys to values. It is several
// times as fast as a map, and most of a check is spent in it.
type table struct {
	slots []slot // a power of two, at most half in use
	used  int
	shift uint8
}

type slot struct {
	key uint64
	x   val
}

// operandBits is the width of each of the two operands of a key. Names,
// expressions and values all fit.
const (
	operandBits = 29
	maxOperand  = 1<<operandBits - 1
)

// A tag tells apart the kinds of key in one table. None is zero.
type tag uint8

const (
	tagClosed tag = iota + 1
	tagType
	tagConstant
	tagLevel
	tagEqual
	tagEagerlyEqual
	tagArgsEqual
	tagEagerlyArgsEqual
	tagAlike
)

func keyOf[T ~uint8, A, B ~uint32](t T, a A, b B) uint64 {
	return uint64(t)<<(2*operandBits) | uint64(a)<<operandBits | uint64(b)
}

// find returns the slot that has key, or else the empty one where it belongs.
// The slot is valid until the table next changes.
func (t *table) find(key uint64) *slot {
	for i := key * 0x9e3779b97f4a7c15 >> (t.shift & 63); ; i++ {
		if s := &t.slots[i&uint64(len(t.slots)-1)]; s.key == key || s.key == 0 {
			return s
		}
	}
}

func (t *table) put(key uint64, x val) { t.fill(t.find(key), key, x) }

// fill sets the slot that find gave for key.
func (t *table) fill(s *slot, key uint64, x val) {
	*s = slot{key, x}
	if t.used++; 2*t.used > len(t.slots) {
		t.grow()
	}
}

func (t *table) grow() {
	old := t.slots
	t.resize(2 * len(old))
	for _, s := range old {
		if s.key != 0 {
			*t.find(s.key) = s
		}
	}
}

func (t *table) resize(size int) {
	t.slots, t.shift = make([]slot, size), uint8(64-bits.TrailingZeros(uint(size)))
}

// clear empties the table. It keeps no more room than the processor's cache holds.
func (t *table) clear() {
	const smallest, largest = 1 << 8, 1 << 17
	if size := min(max(len(t.slots), smallest), largest); size != len(t.slots) {
		t.resize(size)
	} else {
		clear(t.slots)
	}
	t.used = 0
}
