package pack

import (
	"encoding/binary"
	"math"
	"math/bits"
)

const (
	// The index is read a page at a time, so one lookup reads little of it.
	indexPageEntries = 4096
	// maxSharedPrefix bounds the work of one lookup. So many digests never
	// share 64 bits.
	maxSharedPrefix = 16
)

func (r *Reader) entry(at int) (indexEntry, error) {
	slot := &r.indexPages[at/indexPageEntries]
	if page := slot.Load(); page != nil {
		return (*page)[at%indexPageEntries], nil
	}
	first := at - at%indexPageEntries
	page := make([]indexEntry, min(indexPageEntries, r.objects-first))
	data, err := r.read(r.indexOffset+int64(first)*indexEntrySize, len(page)*indexEntrySize)
	if err != nil {
		return indexEntry{}, err
	}
	for i := range page {
		b := data[i*indexEntrySize:]
		page[i] = indexEntry{binary.BigEndian.Uint64(b), binary.BigEndian.Uint32(b[8:]), binary.BigEndian.Uint32(b[12:])}
	}
	slot.Store(&page)
	return page[at-first], nil
}

// bracket narrows a search. Digests are spread evenly, so an entry is near
// the place that its prefix suggests.
func (r *Reader) bracket(wanted indexEntry) (low, high int, err error) {
	guess, _ := bits.Mul64(wanted.prefix, uint64(r.objects))
	reach := 16 + 2*int(math.Sqrt(float64(r.objects)))
	low, high = max(int(guess)-reach, 0), min(int(guess)+reach, r.objects)
	if low > 0 {
		if entry, err := r.entry(low - 1); err != nil || entry.compare(wanted) >= 0 {
			return 0, r.objects, err
		}
	}
	if high < r.objects {
		if entry, err := r.entry(high); err != nil || entry.compare(wanted) < 0 {
			return 0, r.objects, err
		}
	}
	return low, high, nil
}

func (r *Reader) checkIndexOrder() error {
	var previous indexEntry
	for at := range r.objects {
		entry, err := r.entry(at)
		if err != nil {
			return err
		}
		if at > 0 && previous.compare(entry) >= 0 {
			return corrupt("its index is out of order")
		}
		previous = entry
	}
	return nil
}

// search returns the position of the first entry that is not less than wanted.
func (r *Reader) search(wanted indexEntry) (int, error) {
	low, high, err := r.bracket(wanted)
	if err != nil {
		return 0, err
	}
	for low < high {
		middle := (low + high) / 2
		entry, err := r.entry(middle)
		if err != nil {
			return 0, err
		}
		if entry.compare(wanted) < 0 {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low, nil
}
