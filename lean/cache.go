package lean

import (
	"container/list"
	"encoding/json"
	"sync"
)

const cacheSize = 128 << 20

// A cache remembers answers up to a number of bytes. It holds them encoded, so
// that no caller can change what another will get. A nil cache remembers nothing.
type cache struct {
	mu      sync.Mutex
	room    int
	entries map[string]*list.Element
	order   list.List // the most recently used is first
}

type cacheEntry struct {
	key  string
	data []byte
}

func newCache(size int) *cache { return &cache{room: size, entries: map[string]*list.Element{}} }

func (c *cache) get(key string, answer any) bool {
	if c == nil {
		return false
	}
	c.mu.Lock()
	element := c.entries[key]
	if element != nil {
		c.order.MoveToFront(element)
	}
	c.mu.Unlock()
	if element == nil {
		return false
	}
	entry, _ := element.Value.(cacheEntry)
	return json.Unmarshal(entry.data, answer) == nil
}

func (c *cache) put(key string, answer any) {
	if c == nil {
		return
	}
	data, err := json.Marshal(answer)
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil || c.entries[key] != nil || len(data) > cacheSize/8 {
		return
	}
	c.entries[key] = c.order.PushFront(cacheEntry{key, data})
	for c.room -= len(data); c.room < 0; {
		oldest, _ := c.order.Remove(c.order.Back()).(cacheEntry)
		delete(c.entries, oldest.key)
		c.room += len(oldest.data)
	}
}
