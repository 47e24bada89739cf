package verify

import (
	"bytes"
	"errors"
	"slices"

	"github.com/mathclaim/mcl/object"
)

// An inspection is all that can be told from one block alone.
type inspection struct {
	object.Block
	kind   object.Kind
	body   object.Body
	links  []link
	signer object.PublicKey
	fault  error
}

// A link is a needed block, with the kind it must have if that is known.
type link struct {
	to   object.CID
	kind object.Kind
}

func inspect(block object.Block, hashed bool) inspection {
	seen := inspection{Block: block, kind: object.KindOf(block)}
	if !hashed {
		if seen.fault = block.Check(); seen.fault != nil {
			return seen
		}
	}
	if seen.kind != "" {
		seen.body, seen.fault = object.Decode(block.Data)
	}
	var err error
	seen.links, err = linksOf(block, seen.body)
	switch body := seen.body.(type) {
	case *object.JournalEntry:
		seen.signer, seen.fault = body.Author()
	case object.Signed:
		seen.signer, seen.fault = object.Signer(body)
	}
	if seen.fault == nil {
		seen.fault = err
	}
	return seen
}

var linkTag = []byte{0xd8, 42}

func linksOf(block object.Block, body object.Body) ([]link, error) {
	if !bytes.Contains(block.Data, linkTag) {
		return nil, nil // far cheaper than parsing a long text again
	}
	targets, err := object.Links(block)
	links := make([]link, len(targets))
	for i, target := range targets {
		links[i] = link{target, kindWanted(body, target)}
	}
	return links, err
}

func kindWanted(holder object.Body, target object.CID) object.Kind {
	switch body := holder.(type) {
	case *object.Version:
		return ifSame(target, body.Body, body.Of)
	case *object.Page:
		return object.KindVersion
	case *object.JournalEntry:
		if target == body.Previous {
			return object.KindJournalEntry
		}
		return object.KindVersion
	case *object.Manifest:
		return object.KindPage
	case *object.Checkout:
		return object.KindCheckoutPage
	case *object.Cover:
		return ifSame(target, body.Manifest, object.KindManifest)
	case *object.Release:
		if target == body.Cover {
			return object.KindCover
		}
		return ifSame(target, body.Manifest, object.KindManifest)
	case *object.Formalization:
		return ifSame(target, body.Environment, object.KindEnvironment)
	case *object.Evidence:
		return ifSame(target, body.Environment, object.KindEnvironment)
	}
	return ""
}

func ifSame(target, field object.CID, kind object.Kind) object.Kind {
	if target == field {
		return kind
	}
	return ""
}

// MayBeWithheld is false for the blocks that say what there is. They hold no prose.
func MayBeWithheld(kind object.Kind) bool {
	return !slices.Contains([]object.Kind{object.KindVersion, object.KindJournalEntry, object.KindManifest, object.KindPage}, kind)
}

func codeOf(err error) string {
	if known := new(object.Error); errors.As(err, &known) {
		return known.Code
	}
	return object.CodeCorrupt
}

// A kindCode is a kind in one byte.
type kindCode uint8

const anyKind kindCode = 0

type kindTable struct {
	names []object.Kind
	codes map[object.Kind]kindCode
}

func newKindTable() kindTable {
	table := kindTable{append([]object.Kind{""}, object.Kinds()...), map[object.Kind]kindCode{}}
	for code, name := range table.names {
		table.codes[name] = kindCode(code)
	}
	return table
}

func (t kindTable) code(kind object.Kind) kindCode { return t.codes[kind] }

func (t kindTable) name(code kindCode) object.Kind { return t.names[code] }
