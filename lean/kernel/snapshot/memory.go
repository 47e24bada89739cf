package snapshot

import (
	"sync"

	"github.com/mathclaim/mcl/object"
)

// Memory is a [Store] that keeps what it is given for as long as it lives.
type Memory struct {
	// Below, if set, supplies further objects.
	Below        object.Getter
	blocks, rows sync.Map
}

// Get implements [object.Getter].
func (m *Memory) Get(c object.CID) ([]byte, error) {
	if data, found := m.blocks.Load(c); found {
		return data.([]byte), nil
	} else if m.Below == nil {
		return nil, object.Missing(c)
	}
	return m.Below.Get(c)
}

// Put implements [object.Putter].
func (m *Memory) Put(block object.Block) error {
	m.blocks.Store(block.CID, block.Data)
	return nil
}

// Recall implements [Store].
func (m *Memory) Recall(key []byte) ([]byte, bool) {
	value, found := m.rows.Load(string(key))
	data, _ := value.([]byte)
	return data, found
}

// Remember implements [Store].
func (m *Memory) Remember(key, value []byte) { m.rows.Store(string(key), value) }
