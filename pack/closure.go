package pack

import (
	"context"
	"maps"
	"slices"

	"golang.org/x/crypto/ssh"

	"github.com/mathclaim/mcl/object"
)

// A Sink takes blocks and knows which it has taken. A [Writer] is one.
type Sink interface {
	object.Putter
	Has(object.CID) bool
}

// A Closure copies blocks into a pack together with all that they need.
type Closure struct {
	From object.Getter
	To   Sink
	// WithRestricted lets restricted bodies travel. Otherwise the walk stops
	// at each, so the files behind it stay behind too.
	WithRestricted bool
	// Marks, if set, makes the body of each version count as restricted where
	// that version, its entity or an entity it is about is so marked. So
	// restricting a claim also holds back what was written before.
	Marks object.Graph
	// Restricted, if set, names further blocks to hold back, such as files that repeat
	// restricted text. It is not asked about the body of a version that Marks lets through.
	Restricted func(object.Block) (bool, error)
	// Skip, if set, names blocks that the receiver has, with all they need.
	Skip func(object.CID) bool
	// Notice, if set, returns the notice that accounts for a block which From
	// lacks, or [object.Missing]. The notice travels in the block's place.
	Notice func(object.CID) (object.Block, error)

	// withheld is true for a body that this walk held back, and false for one it found absent.
	withheld map[object.CID]bool
	// marked holds the bodies of restricted versions. One travels all the same if an open version has it too.
	marked map[object.CID]bool
	// open is the body of the version that was just copied, if that is not restricted.
	open         object.CID
	restrictions *object.Restrictions
}

// Add copies each root and what it needs. A needed block that is neither
// there nor accounted for is an error.
func (c *Closure) Add(ctx context.Context, roots ...object.CID) error {
	if c.withheld == nil {
		c.withheld, c.marked = map[object.CID]bool{}, map[object.CID]bool{}
	}
	for _, root := range roots {
		for stack := []object.CID{root}; len(stack) > 0; {
			if err := ctx.Err(); err != nil {
				return err
			}
			links, err := c.copy(stack[len(stack)-1])
			if err != nil {
				return err
			}
			slices.Reverse(links)
			stack = append(stack[:len(stack)-1], links...)
		}
	}
	return nil
}

func (c *Closure) copy(next object.CID) ([]object.CID, error) {
	if _, withheld := c.withheld[next]; withheld || c.To.Has(next) || c.Skip != nil && c.Skip(next) {
		return nil, nil
	}
	data, err := c.From.Get(next)
	if object.HasCode(err, object.CodeMissingObject) && c.Notice != nil {
		notice, err := c.Notice(next)
		if err != nil {
			return nil, err
		}
		c.withheld[next] = false
		return nil, c.To.Put(notice)
	} else if err != nil {
		return nil, err
	}
	block := object.Block{CID: next, Data: data}
	if held, err := c.holdsBack(block); held || err != nil {
		c.withheld[next] = true
		return nil, err
	}
	if err := c.To.Put(block); err != nil {
		return nil, err
	}
	if c.Marks != nil && !c.WithRestricted && object.KindOf(block) == object.KindVersion {
		if err := c.mark(block); err != nil {
			return nil, err
		}
	}
	return object.Links(block)
}

func (c *Closure) holdsBack(block object.Block) (bool, error) {
	switch {
	case !c.WithRestricted && block.CID.Codec() == object.DagCBOR && object.IsSalted(block.Data):
		return true, nil
	case block.CID == c.open:
		return false, nil
	case c.marked[block.CID] || c.Restricted == nil:
		return c.marked[block.CID], nil
	}
	return c.Restricted(block)
}

func (c *Closure) mark(block object.Block) error {
	version, err := object.LoadRecord(object.Blocks{block.CID: block.Data}, block.CID)
	if err != nil {
		return err
	}
	if c.restrictions == nil {
		c.restrictions = object.NewRestrictions(c.Marks)
	}
	restricted, err := c.restrictions.Covers(version)
	if restricted {
		c.marked[version.Body], c.open = true, object.CID{}
		return err
	}
	if c.open = version.Body; c.withheld[c.open] {
		delete(c.withheld, c.open) // it is weighed again
	}
	return err
}

// Withheld returns how many bodies the walk has left out.
func (c *Closure) Withheld() int { return len(c.withheld) }

// PutNotices adds signed notices for the restricted bodies that the walk held
// back. Nothing links to them, so they do not change a release's identity.
func (c *Closure) PutNotices(signer ssh.Signer) error {
	var bodies []object.Mention
	for _, body := range slices.SortedFunc(maps.Keys(c.withheld), object.CID.Compare) {
		if c.withheld[body] {
			bodies = append(bodies, object.Mention{CID: body})
		}
	}
	for part := range slices.Chunk(bodies, object.MaxNoticeBodies) {
		notice := &object.Notice{Ground: object.WithheldRestricted, Bodies: part}
		if err := object.Sign(notice, signer); err != nil {
			return err
		}
		if _, err := object.Save(c.To, notice); err != nil {
			return err
		}
	}
	return nil
}
