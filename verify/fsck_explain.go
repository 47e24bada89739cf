package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/mathclaim/mcl/object"
)

// explain reads the blocks again to say where each fault is. The first pass
// keeps too little to tell, so that sound input costs little memory.
func (c *checker) explain(ctx context.Context, blocks Scanner) error {
	if c.Lenient != nil {
		if err := c.reach(ctx); err != nil {
			return err
		}
	}
	for _, root := range c.Roots {
		c.explainLink("a root", link{to: root})
	}
	clear(c.entities)
	return c.scan(ctx, blocks, func(seen *inspection) error {
		if c.reached == nil || c.reached[seen.CID] {
			c.explainBlock(seen)
		}
		return nil
	})
}

func (c *checker) reach(ctx context.Context) error {
	c.reached = map[object.CID]bool{}
	for stack := slices.Clone(c.Roots); len(stack) > 0; {
		next := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; c.reached[next] {
			continue
		}
		c.reached[next] = true
		if next.Codec() != object.DagCBOR {
			continue
		}
		data, err := c.Lenient.Get(next)
		if err != nil && !object.HasCode(err, object.CodeMissingObject) || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), err)
		}
		links, _ := object.Links(object.Block{CID: next, Data: data}) // the scan reports a bad block
		stack = append(stack, links...)
	}
	return nil
}

func (c *checker) explainBlock(seen *inspection) {
	name := fmt.Sprintf("%s %s", cmp.Or(seen.kind, "block"), seen.CID)
	if seen.fault != nil {
		c.fault(codeOf(seen.fault), seen.CID, "%s: %v", name, seen.fault)
	}
	if c.isStray(c.states[seen.CID]) {
		c.fault("stray_object", seen.CID, "%s is no part of the release", name)
	}
	if version, ok := seen.body.(*object.Version); ok {
		name = fmt.Sprintf("%s %s", version.Of, version.Label())
		if was := c.entities[version.Entity]; was == anyKind {
			c.entities[version.Entity] = c.kinds.code(version.Of)
		} else if was != c.kinds.code(version.Of) {
			c.fault(object.CodeCorrupt, seen.CID, "entity %s has versions of different kinds", version.Entity)
		}
	}
	for _, link := range seen.links {
		c.explainLink(name, link)
	}
}

func (c *checker) explainLink(holder string, l link) {
	switch state := c.states[l.to]; {
	case c.satisfies(state, c.kinds.code(l.kind)):
	case state.flags&present == 0:
		c.fault(object.CodeMissingObject, l.to, "%s needs %s, which is missing", holder, l.to)
	default:
		c.fault("wrong_kind", l.to, "%s needs %s to be a %s, which it is not", holder, l.to, l.kind)
	}
}

func (c *checker) fault(code string, at object.CID, format string, args ...any) {
	if len(c.faults) == MaxFaults {
		c.unlisted++
		return
	}
	c.faults = append(c.faults, Fault{code, at, fmt.Sprintf(format, args...)})
}
