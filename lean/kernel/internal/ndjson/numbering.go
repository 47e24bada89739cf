package ndjson

// A numbering maps a file's indices to the store's. Its memory grows with the
// number of entries, however large their indices are.
type numbering struct {
	// dense holds the indices from 0 up that came in order, in blocks.
	dense  []*[blockSize]uint32
	len    uint64
	sparse map[uint64]uint32
}

const blockSize = 1 << 12

func (n *numbering) define(index uint64, value uint32) {
	if index == n.len && n.sparse == nil {
		if index%blockSize == 0 {
			n.dense = append(n.dense, new([blockSize]uint32))
		}
		n.dense[index/blockSize][index%blockSize] = value
		n.len++
		return
	}
	if _, ok := n.sparse[index]; ok || index < n.len {
		fail("entry %d is defined twice", index)
	}
	if n.sparse == nil {
		n.sparse = map[uint64]uint32{}
	}
	n.sparse[index] = value
}

func (n *numbering) at(index uint64) uint32 {
	if index < n.len {
		return n.dense[index/blockSize][index%blockSize]
	}
	return n.atSparse(index)
}

func (n *numbering) atSparse(index uint64) uint32 {
	value, ok := n.sparse[index]
	if !ok {
		fail("entry %d is used before it is defined", index)
	}
	return value
}
