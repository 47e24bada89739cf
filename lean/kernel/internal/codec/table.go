package codec

import (
	"math/bits"
	"math/rand/v2"
)

// A key is a term whose parts are numbers.
type key struct{ op, a, b, c, d uint32 }

// A table numbers distinct keys from 0. It is where most of the time goes, so
// it is open-addressed, holds no pointers and keeps its memory when emptied.
type table struct {
	keys  []key
	slots []uint32 // one more than a key's number, or 0
}

// seeds keep hostile input from choosing keys that collide.
var seeds = [3]uint64{rand.Uint64(), rand.Uint64(), rand.Uint64()}

func (k key) hash() uint64 {
	hi, lo := bits.Mul64(uint64(k.a)<<32^uint64(k.b)^seeds[0], uint64(k.c)<<32^uint64(k.d)^seeds[1])
	hi, lo = bits.Mul64(hi^lo^uint64(k.op), seeds[2]|1)
	return hi ^ lo
}

func (t *table) reset() {
	t.keys = t.keys[:0]
	t.resize(1 << 9)
}

func (t *table) resize(size int) {
	if size > cap(t.slots) {
		t.slots = make([]uint32, size)
	}
	t.slots = t.slots[:size]
	clear(t.slots)
	for i, k := range t.keys {
		*t.slot(k) = uint32(i) + 1
	}
}

func (t *table) slot(k key) *uint32 {
	mask := uint64(len(t.slots) - 1)
	for i := k.hash(); ; i++ {
		if slot := &t.slots[i&mask]; *slot == 0 || t.keys[*slot-1] == k {
			return slot
		}
	}
}

// add returns the number of k, and whether it is new.
func (t *table) add(k key) (uint32, bool) {
	slot := t.slot(k)
	if *slot != 0 {
		return *slot - 1, false
	}
	t.keys = append(t.keys, k)
	*slot = uint32(len(t.keys))
	if 2*len(t.keys) > len(t.slots) {
		t.resize(4 * len(t.slots))
	}
	return uint32(len(t.keys) - 1), true
}

// A numbering maps a store's indices to a declaration's. It is emptied in time proportional to its use.
type numbering struct {
	pages []*[pageSize]uint32
	used  []uint32
}

const pageSize = 1 << 10

func (n *numbering) get(index uint32) (uint32, bool) {
	if page := int(index / pageSize); page < len(n.pages) && n.pages[page] != nil {
		v := n.pages[page][index%pageSize]
		return v - 1, v != 0
	}
	return 0, false
}

func (n *numbering) set(index, number uint32) {
	page := int(index / pageSize)
	if page >= len(n.pages) {
		n.pages = append(n.pages, make([]*[pageSize]uint32, page+1-len(n.pages))...)
	}
	if n.pages[page] == nil {
		n.pages[page] = new([pageSize]uint32)
	}
	n.pages[page][index%pageSize] = number + 1
	n.used = append(n.used, index)
}

// add gives index the next number, and reports whether it had none.
func (n *numbering) add(index uint32) bool {
	_, known := n.get(index)
	if !known {
		n.set(index, uint32(len(n.used)))
	}
	return !known
}

func (n *numbering) reset() {
	for _, index := range n.used {
		n.pages[index/pageSize][index%pageSize] = 0
	}
	n.used = n.used[:0]
}

// literals numbers the distinct bytes of literals.
type literals map[string]uint32

func (l literals) number(text string) uint32 {
	n, ok := l[text]
	if !ok {
		n = uint32(len(l))
		l[text] = n
	}
	return n
}
