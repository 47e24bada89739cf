package inspect

import (
	"cmp"
	"context"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
)

// A Ref is a name for a block. After a deletion its CID is zero.
type Ref struct {
	Ref string     `json:"ref"`
	CID object.CID `json:"cid"`
}

// A RefList has a ref once for each of its targets.
type RefList struct {
	Refs []Ref `json:"refs"`
}

// ListRefs lists the refs that match a pattern, or lie below it.
func ListRefs(ctx context.Context, s *work.Store, pattern string) (RefList, error) {
	out := RefList{[]Ref{}}
	glob := strings.TrimSuffix(cmp.Or(pattern, "refs"), "/")
	if glob != "refs" && !strings.HasPrefix(glob, "refs/") {
		glob = "refs/" + glob
	}
	if !doublestar.ValidatePattern(glob) {
		return out, work.Usagef("%q is not a valid glob", pattern)
	}
	for ref, err := range s.View.Refs(glob[:strings.IndexAny(glob+"*", `*?[{\`)]) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return out, err
		}
		if doublestar.MatchUnvalidated(glob, ref.Name) || doublestar.MatchUnvalidated(glob+"/**", ref.Name) {
			for _, target := range ref.Targets {
				out.Refs = append(out.Refs, Ref{ref.Name, target})
			}
		}
	}
	return out, nil
}

// A RefUpdate sets or deletes a ref. Old is where it must be now, or "none".
type RefUpdate struct {
	Ref    string
	Target string
	Old    string
	Delete bool
}

// UpdateRef sets or deletes a tag or a user ref.
func UpdateRef(s *work.Store, in RefUpdate) (out Ref, err error) {
	if err := refs.CheckRefName(in.Ref); err != nil {
		return out, err
	}
	if in.Delete {
		in.Target, in.Old = in.Old, in.Target
	}
	if in.Delete != (in.Target == "") {
		return out, work.Usagef("update-ref needs either an object or --delete")
	}
	// Here --expect is about the ref, not about an entity.
	expected := cmp.Or(in.Old, s.Expect)
	s.Expect, out.Ref = "", in.Ref
	err = s.Write(func(w *work.Writer) (err error) {
		if expected != "" {
			var old object.CID
			if expected != "none" {
				if old, err = blockOf(w.View, expected); err != nil {
					return err
				}
			}
			if err := w.Tx.Expect(in.Ref, old); err != nil {
				return err
			}
		}
		if !in.Delete {
			if out.CID, err = blockOf(w.View, in.Target); err != nil {
				return err
			}
		}
		return w.Tx.SetRef(in.Ref, out.CID)
	})
	return out, err
}

// Parsed is the block that a name stands for.
type Parsed struct {
	CID    object.CID      `json:"cid"`
	Type   string          `json:"type"`
	Entity object.EntityID `json:"entity,omitzero"`
	Body   object.CID      `json:"body,omitzero"`
}

// RevParse resolves a name.
func RevParse(s *work.Store, word string) (Parsed, error) {
	block, err := readBlock(s.View, word)
	out := Parsed{CID: block.CID, Type: typeOf(block)}
	if err != nil || object.KindOf(block) != object.KindVersion {
		return out, err
	}
	version, err := object.LoadRecord(s.View, block.CID)
	if err == nil {
		out.Entity, out.Body = version.Entity, version.Body
	}
	return out, err
}
