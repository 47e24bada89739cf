// Package plumbing holds the actions that store and show objects, and know no mathematics.
package plumbing

import (
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
)

// NamesAction lists names for shell completion.
const NamesAction = "names"

// NamesInput is the input of [NamesAction].
type NamesInput struct {
	Prefix string `json:"prefix" help:"what has been typed"`
}

// Names is the result of [NamesAction].
type Names struct {
	Names []string `json:"names"`
}

func init() {
	porcelain.Register(porcelain.Action{Name: NamesAction, Hidden: true, Needs: porcelain.Needs{Store: porcelain.Reads}}, names)
}

func names(_ context.Context, s *porcelain.Session, in NamesInput) (Names, error) {
	const most = 200
	named, err := s.View.NamedWithPrefix(in.Prefix, most)
	var out Names
	for _, entity := range named {
		out.Names = append(out.Names, entity.Name)
	}
	out.Names = slices.Compact(out.Names)
	return out, err
}
