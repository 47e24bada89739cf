package verify

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mathclaim/mcl/object"
)

// A Scanner hands over all of its blocks in batches, perhaps from several
// goroutines. A pack is one.
type Scanner interface {
	Scan(ctx context.Context, visit func([]object.Block) error) error
}

// FsckOptions say what [Fsck] may assume and what it must demand.
type FsckOptions struct {
	// Roots are needed.
	Roots []object.CID
	// Hashed says that the scanner has run [object.Block.Check] on each block.
	Hashed bool
	// Exact makes it a fault to hold a block, other than a notice, that the roots do not need.
	Exact bool
	// Lenient, if set, reads the same blocks, and faults that the roots do not
	// reach are passed over: an interrupted write may leave such garbage.
	Lenient object.Getter
	// Elsewhere, if set, is asked for each needed block that the scan lacks,
	// and returns its kind if the reader has it with all that it needs.
	Elsewhere func(object.CID) (kind object.Kind, found bool, err error)
	// Excused, if set, is asked for each absent block that no notice among the
	// blocks accounts for.
	Excused func(object.CID) (why Withheld, found bool, err error)
	// Visit, if set, sees each sound block once, one at a time. Its body is nil if it is untyped.
	Visit func(object.Block, object.Body) error
}

// Integrity is what [Fsck] found. It says nothing of what is true or trusted.
type Integrity struct {
	Objects int   `json:"objects"`
	Bytes   int64 `json:"bytes"`
	// Kinds counts the typed blocks.
	Kinds map[object.Kind]int `json:"kinds"`
	// Restricted counts the restricted bodies that are present.
	Restricted int        `json:"restricted"`
	Withheld   []Withheld `json:"withheld"`
	Signers    []Signer   `json:"signers"`
	// Faults lists at most [MaxFaults] of FaultCount.
	Faults     []Fault `json:"faults"`
	FaultCount int     `json:"fault_count"`
}

// MaxFaults is the most faults that [Fsck] lists.
const MaxFaults = 1000

// A Fault is one thing that is wrong with the bytes, the links or a signature.
type Fault struct {
	Code   string     `json:"code"`
	Object object.CID `json:"object,omitzero"`
	Text   string     `json:"text"`
}

// Withheld is a needed body that a signed notice accounts for.
type Withheld struct {
	Body   object.CID         `json:"body"`
	Kind   object.Kind        `json:"kind,omitempty"`
	Ground object.Withholding `json:"ground"`
	By     object.PublicKey   `json:"by"`
	Notice object.CID         `json:"notice"`
}

// A Signer is a key with the number of valid signatures it made on one kind of body.
type Signer struct {
	Key        object.PublicKey `json:"key"`
	Kind       object.Kind      `json:"kind"`
	Signatures int              `json:"signatures"`
}

// Err returns the first fault as an error, or nil if there is none.
func (i *Integrity) Err() error {
	if i.FaultCount == 0 {
		return nil
	}
	first, more := i.Faults[0], ""
	if i.FaultCount > 1 {
		more = fmt.Sprintf(" (and %d more)", i.FaultCount-1)
	}
	class, remedy := object.No, "get an intact copy from whoever has one"
	if first.Code == object.CodeUnknownSchema {
		class, remedy = object.BadInput, "upgrade mcl"
	}
	return object.Errorf(class, first.Code, "%s%s", first.Text, more).WithObject(first.Object.String()).WithRemedy("%s", remedy)
}

// Fsck checks that every block is well-formed, that every signature verifies,
// and that every needed link leads to a block of the right kind or to a
// notice. It runs nothing, reads sound input once, and keeps no body in memory.
func Fsck(ctx context.Context, blocks Scanner, options FsckOptions) (*Integrity, error) {
	c := &checker{
		FsckOptions: options, kinds: newKindTable(), result: Integrity{Kinds: map[object.Kind]int{}, Withheld: []Withheld{}, Signers: []Signer{}},
		states: map[object.CID]blockState{}, entities: map[object.EntityID]kindCode{},
		signers: map[Signer]int{}, noticed: map[object.CID]Withheld{}, faults: []Fault{},
	}
	for _, root := range options.Roots {
		c.states[root] = blockState{flags: needed}
	}
	if err := c.scan(ctx, blocks, c.record); err != nil {
		return nil, err
	}
	suspect, err := c.settleLinks()
	if err != nil {
		return nil, err
	}
	if suspect {
		if err := c.explain(ctx, blocks); err != nil {
			return nil, err
		}
	}
	return c.finish(), nil
}

type checker struct {
	FsckOptions
	kinds kindTable

	mu       sync.Mutex
	result   Integrity
	states   map[object.CID]blockState
	entities map[object.EntityID]kindCode
	signers  map[Signer]int
	noticed  map[object.CID]Withheld
	faults   []Fault
	unlisted int // faults beyond those kept
	suspect  bool
	reached  map[object.CID]bool // nil unless Lenient
}

// A blockState is three bytes, since there is one for every block.
type blockState struct {
	kind, wanted kindCode
	flags        uint8
}

const (
	present = 1 << iota
	needed
	excused
)

func (c *checker) scan(ctx context.Context, blocks Scanner, take func(*inspection) error) error {
	return blocks.Scan(ctx, func(batch []object.Block) error {
		seen := make([]inspection, len(batch))
		for i, block := range batch {
			seen[i] = inspect(block, c.Hashed)
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		for i := range seen {
			if err := take(&seen[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *checker) record(seen *inspection) error {
	state := c.states[seen.CID]
	if state.flags&present != 0 {
		return nil
	}
	state.flags, state.kind = state.flags|present, c.kinds.code(seen.kind)
	c.states[seen.CID] = state
	c.result.Objects++
	c.result.Bytes += int64(len(seen.Data))
	for _, link := range seen.links {
		c.need(link)
	}
	if seen.fault != nil {
		c.suspect = true
		return nil
	}
	if seen.body != nil {
		c.recordBody(seen)
	}
	if c.Visit == nil {
		return nil
	}
	return c.Visit(seen.Block, seen.body)
}

func (c *checker) recordBody(seen *inspection) {
	c.result.Kinds[seen.kind]++
	if object.IsSalted(seen.Data) {
		c.result.Restricted++
	}
	if seen.signer != "" {
		c.signers[Signer{Key: seen.signer, Kind: seen.kind}]++
	}
	switch body := seen.body.(type) {
	case *object.Version:
		if code := c.entities[body.Entity]; code == anyKind {
			c.entities[body.Entity] = c.kinds.code(body.Of)
		} else if code != c.kinds.code(body.Of) {
			c.suspect = true
		}
	case *object.Notice:
		if seen.signer != "" {
			c.takeNotice(seen.CID, body, seen.signer)
		}
	}
}

func (c *checker) takeNotice(id object.CID, notice *object.Notice, signer object.PublicKey) {
	for _, body := range notice.Bodies {
		// Of several notices, the same one is reported whatever the order.
		if other, known := c.noticed[body.CID]; !known || cmp.Or(cmp.Compare(notice.Ground, other.Ground), id.Compare(other.Notice)) > 0 {
			c.noticed[body.CID] = Withheld{Body: body.CID, Ground: notice.Ground, By: signer, Notice: id}
		}
	}
}

func (c *checker) need(l link) {
	state := c.states[l.to]
	state.flags |= needed
	if wanted := c.kinds.code(l.kind); wanted != anyKind {
		c.suspect = c.suspect || state.wanted != anyKind && state.wanted != wanted
		state.wanted = wanted
	}
	c.states[l.to] = state
}

// settleLinks accounts for each absent block, and reports whether anything is amiss.
func (c *checker) settleLinks() (bool, error) {
	for id, state := range c.states {
		if state.flags&present == 0 {
			var err error
			if state, err = c.account(id, state); err != nil {
				return false, err
			}
			c.states[id] = state
		}
		if !c.satisfies(state, state.wanted) || c.isStray(state) {
			c.suspect = true
		}
	}
	return c.suspect, nil
}

func (c *checker) account(id object.CID, state blockState) (blockState, error) {
	if c.Elsewhere != nil {
		if kind, found, err := c.Elsewhere(id); found || err != nil {
			state.flags, state.kind = state.flags|present, c.kinds.code(kind)
			return state, err
		}
	}
	withheld, found := c.noticed[id]
	if !found && c.Excused != nil {
		var err error
		if withheld, found, err = c.Excused(id); err != nil {
			return state, err
		}
	}
	if found && MayBeWithheld(c.kinds.name(state.wanted)) {
		withheld.Kind = c.kinds.name(state.wanted)
		c.result.Withheld = append(c.result.Withheld, withheld)
		state.flags |= excused
	}
	return state, nil
}

func (c *checker) satisfies(state blockState, wanted kindCode) bool {
	return state.flags&excused != 0 && MayBeWithheld(c.kinds.name(wanted)) ||
		state.flags&present != 0 && (wanted == anyKind || wanted == state.kind)
}

func (c *checker) isStray(state blockState) bool {
	return c.Exact && state.flags&needed == 0 && state.kind != c.kinds.code(object.KindNotice)
}

func (c *checker) finish() *Integrity {
	result := c.result
	slices.SortFunc(result.Withheld, func(a, b Withheld) int { return a.Body.Compare(b.Body) })
	for _, signer := range slices.SortedFunc(maps.Keys(c.signers), func(a, b Signer) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Key, b.Key))
	}) {
		signer.Signatures = c.signers[signer]
		result.Signers = append(result.Signers, signer)
	}
	slices.SortFunc(c.faults, func(a, b Fault) int { return cmp.Or(a.Object.Compare(b.Object), strings.Compare(a.Text, b.Text)) })
	result.Faults, result.FaultCount = c.faults, len(c.faults)+c.unlisted
	return &result
}
