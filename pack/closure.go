package pack

import (
	"context"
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
	// Skip, if set, names blocks that the receiver has, with all they need.
	Skip func(object.CID) bool
	// Withhold, if set, names further bodies that must not travel, or that
	// From lacks on purpose, by giving the ground. It returns "" for others.
	Withhold func(object.CID) object.Withholding

	withheld map[object.CID]object.Withholding
}

// Add copies each root and what it needs. A needed block that is neither
// there nor withheld is an error.
func (c *Closure) Add(ctx context.Context, roots ...object.CID) error {
	stack := slices.Clone(roots)
	slices.Reverse(stack)
	for len(stack) > 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		next := stack[len(stack)-1]
		links, err := c.copy(next)
		if err != nil {
			return err
		}
		slices.Reverse(links)
		stack = append(stack[:len(stack)-1], links...)
	}
	return nil
}

func (c *Closure) copy(next object.CID) ([]object.CID, error) {
	if c.To.Has(next) || c.withheld[next] != "" || c.Skip != nil && c.Skip(next) {
		return nil, nil
	}
	if c.Withhold != nil {
		if ground := c.Withhold(next); ground != "" {
			c.withhold(next, ground)
			return nil, nil
		}
	}
	data, err := c.From.Get(next)
	if err != nil {
		return nil, err
	}
	if !c.WithRestricted && next.Codec() == object.DagCBOR && object.IsSalted(data) {
		c.withhold(next, object.WithheldRestricted)
		return nil, nil
	}
	block := object.Block{CID: next, Data: data}
	if err := c.To.Put(block); err != nil {
		return nil, err
	}
	return object.Links(block)
}

func (c *Closure) withhold(body object.CID, ground object.Withholding) {
	if c.withheld == nil {
		c.withheld = map[object.CID]object.Withholding{}
	}
	c.withheld[body] = ground
}

// Withheld returns how many bodies the walk has left out.
func (c *Closure) Withheld() int { return len(c.withheld) }

// PutNotices adds signed notices for all that the walk has left out. Nothing
// links to them, so they do not change a release's identity.
func (c *Closure) PutNotices(signer ssh.Signer) error {
	for _, ground := range []object.Withholding{object.WithheldRestricted, object.WithheldTakedown} {
		var bodies []object.Mention
		for body, why := range c.withheld {
			if why == ground {
				bodies = append(bodies, object.Mention{CID: body})
			}
		}
		slices.SortFunc(bodies, func(a, b object.Mention) int { return a.Compare(b.CID) })
		for part := range slices.Chunk(bodies, object.MaxNoticeBodies) {
			notice := &object.Notice{Ground: ground, Bodies: part}
			if err := object.Sign(notice, signer); err != nil {
				return err
			}
			if _, err := object.Save(c.To, notice); err != nil {
				return err
			}
		}
	}
	return nil
}
