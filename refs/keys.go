package refs

import (
	"slices"

	"github.com/mathclaim/mcl/object"
)

// The first byte of each key. These shapes are part of the store format.
const (
	spaceEarlyParent = 'c' // entity, CID: a version whose child arrived before it
	spaceKept        = 'd' // name, 0, number: what a reader derived
	spaceErasures    = 'e' // how many updates have erased a block
	spaceHeads       = 'h' // entity: its heads' CIDs
	spaceKind        = 'k' // kind, 0, entity
	spaceLocal       = 'l' // table, 0, key: state of this store alone
	spaceIndexState  = 'm' // index: the version it was built with
	spaceObject      = 'o' // CID: the block
	spaceRef         = 'r' // name: its CIDs
	spaceVersion     = 'v' // entity, CID
	spaceWithheld    = 'w' // CID: a block that may not come back
	spaceIndex       = 'x' // index, 0, key
)

func cidKey(space byte, c object.CID) []byte {
	return c.Append(append(make([]byte, 0, 1+object.CIDSize), space))
}

func entityKey(space byte, id object.EntityID) []byte {
	return append(append(make([]byte, 0, 1+len(id)+object.CIDSize), space), id[:]...)
}

func nameKey(space byte, name string) []byte { return append([]byte{space}, name...) }

func tablePrefix(space byte, name string) []byte { return slices.Clip(append(nameKey(space, name), 0)) }

// cidOf reads a CID that this package wrote.
func cidOf(b []byte) object.CID {
	c, _ := object.CIDFromBytes(b)
	return c
}

func packCIDs(cids []object.CID) []byte {
	var packed []byte
	for _, c := range cids {
		packed = c.Append(packed)
	}
	return packed
}

func unpackCIDs(packed []byte) []object.CID {
	var cids []object.CID
	for chunk := range slices.Chunk(packed, object.CIDSize) {
		cids = append(cids, cidOf(chunk))
	}
	return cids
}

// prefixEnd returns the least key above every key that starts with prefix.
func prefixEnd(prefix []byte) []byte {
	end := slices.Clone(prefix)
	for i := len(end) - 1; i >= 0; i-- {
		if end[i]++; end[i] != 0 {
			return end[:i+1]
		}
	}
	return nil
}
