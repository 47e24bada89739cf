package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
)

// A Declaration is a catalogued declaration with where it is.
type Declaration struct {
	object.Declaration
	Module      string     `json:"module"`
	Library     string     `json:"library,omitempty"`
	File        string     `json:"file,omitempty"`
	Environment object.CID `json:"environment,omitzero"`
	// Entity and CID are the module's catalogue and its version.
	Entity object.EntityID `json:"entity"`
	CID    object.CID      `json:"cid"`
}

// catalogue reads declarations, and keeps the modules and pages that it has met.
type catalogue struct {
	engine  Engine
	modules map[object.EntityID]*entity
	pages   map[object.CID]*object.CataloguePage
}

// maxCachedPages bounds the memory of a walk through a large library.
const maxCachedPages = 2000

func (e Engine) catalogue() *catalogue {
	return &catalogue{e, map[object.EntityID]*entity{}, map[object.CID]*object.CataloguePage{}}
}

// module returns a nil body for a catalogue that the reader may not see.
func (c *catalogue) module(id object.EntityID) (head *entity, body *object.Catalogue, err error) {
	if head = c.modules[id]; head == nil {
		head, err = c.engine.load(id)
		c.modules[id] = head
	}
	body, _ = as[*object.Catalogue](head)
	return head, body, err
}

// read returns nil for a declaration that the reader may not see.
func (c *catalogue) read(listing index.Listing) (*Declaration, error) {
	head, module, err := c.module(listing.Catalogue)
	if err != nil || module == nil {
		return nil, err
	}
	page := c.pages[listing.Page]
	if page == nil {
		if len(c.pages) == maxCachedPages {
			clear(c.pages)
		}
		page, err = optional[*object.CataloguePage](c.engine.View, listing.Page)
		c.pages[listing.Page] = page
	}
	if page == nil || listing.Entry >= len(page.Entries) {
		return nil, err
	}
	return &Declaration{page.Declaration(listing.Entry), module.Module, module.Library, module.File, module.Environment, head.Entity, head.CID}, nil
}

// best reads the best n matches.
func (c *catalogue) best(q index.DeclarationQuery, n int) ([]Declaration, error) {
	q.Restricted = c.engine.Restricted
	listings, err := top(c.engine.View.SearchDeclarations(q))(n)
	if err != nil {
		return nil, err
	}
	var found []Declaration
	for _, listing := range listings {
		d, err := c.read(listing)
		if err != nil {
			return nil, err
		} else if d != nil {
			found = append(found, *d)
		}
	}
	return found, nil
}

// Declaration returns the catalogued declaration of exactly that name, or nil if there is none.
func (e Engine) Declaration(name string) (*Declaration, error) { return e.catalogue().named(name) }

func (c *catalogue) named(name string) (*Declaration, error) {
	found, err := c.best(index.DeclarationQuery{Name: name}, 1)
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], nil
}

// A DeclarationSearch looks for catalogued declarations. A result meets every field that is set.
type DeclarationSearch struct {
	// Text is a name, a statement hash, or words as [index.Words] reads them.
	Text string
	Any  bool
	// Mentions are constants that all appear in the type.
	Mentions []string
	// Kind is Lean's word, such as theorem.
	Kind string
	// Glob is a pattern for the name, and Module one for the module.
	Glob, Module string
	// Environment keeps what was catalogued in that environment.
	Environment object.CID
}

// Declarations is a page of declarations.
type Declarations struct {
	// Results leave out the constants of proofs and definitions, except for the one that was named.
	Results []Declaration `json:"results"`
	// Catalogued is how many declarations were searched.
	Catalogued int    `json:"catalogued"`
	Next       string `json:"next,omitempty"`
}

// Declarations returns the declaration that the text names, if any, then the best matches.
func (e Engine) Declarations(s DeclarationSearch, page Page) (Declarations, error) {
	s.Text = strings.TrimSpace(s.Text)
	p, err := page.open(s)
	if err = cmp.Or(err, checkGlob(s.Glob), checkGlob(s.Module)); err != nil {
		return Declarations{}, err
	}
	exact, ranked, err := e.declarationLists(s)
	if err != nil {
		return Declarations{}, err
	}
	found := Declarations{Results: []Declaration{}}
	if found.Catalogued, err = e.View.DeclarationCount(); err != nil {
		return Declarations{}, err
	}
	c := e.catalogue()
	for i := p.at[0]; i < len(exact)+ranked.Len(); i++ {
		var listing index.Listing
		if i < len(exact) {
			listing = exact[i]
		} else if listing, err = ranked.At(i - len(exact)); err != nil {
			return Declarations{}, err
		} else if slices.Contains(exact, listing) {
			continue
		}
		d, err := c.admit(s, listing)
		switch {
		case err != nil:
			return Declarations{}, err
		case d != nil && len(found.Results) == p.limit:
			found.Next = p.cursor(position{i})
			return found, nil
		case d != nil:
			found.Results = append(found.Results, *d)
		}
	}
	return found, nil
}

func (e Engine) declarationLists(s DeclarationSearch) (exact []index.Listing, ranked index.Results[index.Listing], err error) {
	q := index.DeclarationQuery{Words: index.Words{Restricted: e.Restricted}, Kind: s.Kind, TypeUses: s.Mentions, NamePrefix: fixedStart(s.Glob), All: true}
	if s.Text != "" {
		named := q
		named.Name = s.Text
		if exact, err = top(e.View.SearchDeclarations(named))(maxExact); len(exact) == 0 && err == nil && looksLikeID(s.Text) {
			named.Name, named.Hash = "", strings.ToLower(s.Text)
			exact, err = top(e.View.SearchDeclarations(named))(maxExact)
		}
		if err != nil {
			return nil, ranked, err
		}
	}
	q.Text, q.Any = s.Text, s.Any
	ranked, err = e.View.SearchDeclarations(q)
	return exact, ranked, err
}

// admit returns nil for a declaration that a filter drops.
func (c *catalogue) admit(s DeclarationSearch, listing index.Listing) (*Declaration, error) {
	if !matchesGlob(s.Glob, listing.Name) {
		return nil, nil
	}
	_, module, err := c.module(listing.Catalogue)
	if module == nil || !matchesGlob(s.Module, module.Module) || !s.Environment.IsZero() && module.Environment != s.Environment {
		return nil, err
	}
	d, err := c.read(listing)
	if d != nil && d.Name != s.Text {
		d.ValueUses = nil
	}
	return d, err
}
