// Package inspect stores, lists and shows objects and refs. It knows no mathematics.
package inspect

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/snapshots"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
)

// Shown is an object, with its Lean text and what is recorded about it.
type Shown struct {
	CID  object.CID `json:"cid"`
	Kind string     `json:"kind"`
	Name string     `json:"name,omitempty"`
	// Version is set if the object is one; Body is then the version's body.
	Version     *object.Version        `json:"version,omitempty"`
	Body        any                    `json:"body,omitempty"`
	Declaration *snapshots.Declaration `json:"declaration,omitempty"`
	// Withheld is set if the body is not here.
	Withheld bool        `json:"withheld,omitempty"`
	Files    []shownFile `json:"files,omitempty"`
	About    []Logged    `json:"about,omitempty"`
	// Conflicts lists the entity's other heads, if they differ.
	Conflicts []object.CID `json:"conflicts,omitempty"`
}

type shownFile struct {
	Name string     `json:"name"`
	CID  object.CID `json:"cid"`
	Text string     `json:"text"`
}

// Marks says in words what a version is marked with.
func Marks(v *object.Version) []string {
	var marks []string
	add := func(applies bool, mark string) {
		if applies {
			marks = append(marks, mark)
		}
	}
	add(v.Retracted, "retracted")
	add(v.Restricted, "restricted")
	add(v.Quarantined, "quarantined")
	add(v.License != "", "licence "+v.License)
	add(v.Training != "", "training "+string(v.Training))
	add(len(v.Tags) > 0, "tags "+strings.Join(v.Tags, " "))
	add(len(v.Aliases) > 0, "also named "+strings.Join(v.Aliases, " "))
	if v.Origin != nil {
		add(true, "imported from "+v.Origin.Format+" "+v.Origin.ID)
		add(v.Origin.Place != "", "at "+v.Origin.Place)
		add(!v.Origin.File.IsZero(), "of the file "+v.Origin.File.Short())
	}
	return marks
}

// maxAbout keeps a much-cited entity's page short; `mcl log` shows the rest.
const maxAbout = 30

// Show reads whatever word names.
func Show(ctx context.Context, s *work.Store, word string) (out Shown, err error) {
	if d, err := snapshots.Named(ctx, s, word); err != nil {
		return out, err
	} else if d != nil {
		return Shown{CID: d.CID, Kind: "declaration", Name: d.Name, Declaration: d}, nil
	}
	target, err := s.View.Resolve(word)
	if err != nil {
		return out, err
	}
	if target.CID.IsZero() {
		heads, err := s.View.Heads(target.Entity)
		if err != nil {
			return out, err
		}
		target.CID = heads[0].CID
		for _, other := range heads[1:] {
			if other.Body != heads[0].Body {
				out.Conflicts = append(out.Conflicts, other.CID)
			}
		}
	}
	if err := out.read(s.View, target.CID); err != nil || target.Entity.IsZero() {
		return out, err
	}
	err = out.readAbout(s, target.Entity)
	return out, err
}

func (o *Shown) read(view index.View, c object.CID) error {
	block, err := blockAt(view, c)
	if err != nil {
		return err
	}
	o.CID, o.Kind = c, typeOf(block)
	if text, isDeclaration := DeclarationIn(view, block); isDeclaration {
		o.Kind, o.Files = "declaration", []shownFile{{"declaration", c, text}}
		return nil
	} else if c.Codec() == object.Raw {
		return o.addFile(view, "content", c)
	}
	content, err := ViewOf(block, false)
	if err != nil {
		return err
	}
	o.Body = content.Content
	if version, isVersion := o.Body.(*object.Version); isVersion {
		o.Version, o.Kind, o.Name = version, string(version.Of), version.Name
		if o.Body, err = object.Load[object.Body](view, version.Body); object.HasCode(err, object.CodeMissingObject) && !errors.Is(err, index.ErrRestricted) {
			o.Body, o.Withheld = nil, true
		} else if err != nil {
			return err
		}
	}
	switch body := o.Body.(type) {
	case *object.Formalization:
		return o.addFile(view, "statement", body.Source)
	case *object.Artifact:
		return o.addFile(view, "content", body.Content)
	case *object.Evidence:
		if body.Check != nil {
			return o.addFile(view, "proof", body.Check.Proof)
		} else if body.Report != nil {
			return o.addFile(view, "proof", body.Report.Proof)
		}
	}
	return nil
}

// addFile leaves out a file that is absent, chunked or not text.
func (o *Shown) addFile(from object.Getter, name string, file object.CID) error {
	if file.Codec() != object.Raw {
		return nil
	}
	content, err := from.Get(file)
	if object.HasCode(err, object.CodeMissingObject) {
		return nil
	}
	if err == nil && utf8.Valid(content) {
		o.Files = append(o.Files, shownFile{name, file, string(content)})
	}
	return err
}

func (o *Shown) readAbout(s *work.Store, id object.EntityID) error {
	view := s.View
	about, err := view.About(id)
	if err != nil {
		return err
	}
	newestFirst(about)
	var current []object.Record
	for _, version := range about {
		heads, err := view.HeadCIDs(version.Entity)
		if err != nil {
			return err
		}
		if version.Retracted || !slices.Contains(heads, version.CID) {
			continue
		} else if _, err := view.Get(version.Body); errors.Is(err, index.ErrRestricted) {
			continue
		}
		if len(current) < maxAbout {
			current = append(current, version)
		}
		if version.Of != object.KindFormalization {
			continue
		}
		if body, err := object.Load[*object.Formalization](view, version.Body); err == nil {
			if err := o.addFile(view, version.Label(), body.Source); err != nil {
				return err
			}
		}
	}
	o.About = logged(view, current)
	return nil
}
