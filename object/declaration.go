package object

import (
	"cmp"
	"iter"
)

// The kinds of [Catalogue] and [CataloguePage].
const (
	KindCatalogue     Kind = "catalogue"
	KindCataloguePage Kind = "catalogue_page"
)

func init() {
	register[Catalogue]()
	register[CataloguePage]()
}

// A Declaration describes one Lean constant. It serves search and is no
// evidence: a catalogued theorem may rest on sorry.
type Declaration struct {
	Name string `json:"name"`
	// Kind is Lean's word for it: theorem, def, axiom, inductive and so on.
	Kind          string `json:"kind"`
	StatementHash string `json:"statement_hash,omitempty"`
	Doc           string `json:"doc,omitempty"`
	// Type is the printed type, where the cataloguer could afford to print it.
	Type string `json:"type,omitempty"`
	Line int    `json:"line,omitempty"`
	// Generated marks what Lean made by itself, such as matchers and recursors.
	Generated bool `json:"generated,omitempty"`
	// TypeUses names the constants in the type, and ValueUses those in the
	// proof or definition.
	TypeUses  []string `json:"type_uses,omitempty"`
	ValueUses []string `json:"value_uses,omitempty"`
}

// A Catalogue lists the declarations of one Lean module.
type Catalogue struct {
	Module string `json:"module"`
	// Library is the project, dependency or toolchain that the module belongs to.
	Library     string   `json:"library,omitempty"`
	File        string   `json:"file,omitempty"`
	Environment CID      `json:"environment,omitzero"`
	Imports     []string `json:"imports,omitempty"`
	// Fingerprint identifies the build that was read, so that reading it again can be skipped.
	Fingerprint string `json:"fingerprint,omitempty"`
	Count       int    `json:"count"`
	Pages       []CID  `json:"pages,omitempty"`
}

// CatalogueID returns the entity ID of a module's catalogue.
func CatalogueID(module string) EntityID { return DeriveEntityID(KindCatalogue, module) }

// Kind returns [KindCatalogue].
func (*Catalogue) Kind() Kind { return KindCatalogue }

func (c *Catalogue) validate() error { return require(KindCatalogue, "module", hasText(c.Module)) }

// A CataloguePage holds a few declarations, so that showing one reads little.
type CataloguePage struct {
	// Constants names, once each, the constants that the entries use.
	Constants []string         `json:"constants,omitempty"`
	Entries   []CatalogueEntry `json:"entries"`
}

// A CatalogueEntry is a stored [Declaration]. Its uses are offsets into the page's constants.
type CatalogueEntry struct {
	Name          string   `json:"name"`
	Kind          string   `json:"kind"`
	StatementHash string   `json:"hash,omitempty"`
	Doc           string   `json:"doc,omitempty"`
	Type          string   `json:"type,omitempty"`
	Line          int      `json:"line,omitempty"`
	Generated     bool     `json:"generated,omitempty"`
	TypeUses      []uint32 `json:"type_uses,omitempty"`
	ValueUses     []uint32 `json:"value_uses,omitempty"`
}

// Kind returns [KindCataloguePage].
func (*CataloguePage) Kind() Kind { return KindCataloguePage }

func (p *CataloguePage) validate() error {
	for _, entry := range p.Entries {
		listed := true
		for _, uses := range [][]uint32{entry.TypeUses, entry.ValueUses} {
			for _, offset := range uses {
				listed = listed && int64(offset) < int64(len(p.Constants))
			}
		}
		if err := cmp.Or(
			require(KindCataloguePage, "declaration name", entry.Name != ""),
			require(KindCataloguePage, "name for a constant that it uses", listed),
		); err != nil {
			return err
		}
	}
	return nil
}

// Declaration returns the page's entry number i with its uses spelled out.
func (p *CataloguePage) Declaration(i int) Declaration {
	spell := func(offsets []uint32) []string {
		if len(offsets) == 0 {
			return nil
		}
		names := make([]string, len(offsets))
		for n, offset := range offsets {
			names[n] = p.Constants[offset]
		}
		return names
	}
	e := &p.Entries[i]
	return Declaration{e.Name, e.Kind, e.StatementHash, e.Doc, e.Type, e.Line, e.Generated, spell(e.TypeUses), spell(e.ValueUses)}
}

// cataloguePageSize is the amount of text after which a page is closed.
const cataloguePageSize = 24 << 10

// SetDeclarations stores the declarations in pages and makes them the catalogue's content.
func (c *Catalogue) SetDeclarations(to Putter, declarations []Declaration) error {
	var (
		pages   []CID
		page    CataloguePage
		size    int
		offsets = map[string]uint32{}
	)
	number := func(names []string) []uint32 {
		uses := make([]uint32, len(names))
		for i, name := range names {
			offset, known := offsets[name]
			if !known {
				offset = uint32(len(page.Constants))
				offsets[name], page.Constants = offset, append(page.Constants, name)
				size += len(name)
			}
			uses[i] = offset
		}
		return uses
	}
	for i, d := range declarations {
		entry := CatalogueEntry{d.Name, d.Kind, d.StatementHash, d.Doc, d.Type, d.Line, d.Generated, number(d.TypeUses), number(d.ValueUses)}
		page.Entries = append(page.Entries, entry)
		size += len(d.Name) + len(d.StatementHash) + len(d.Doc) + len(d.Type) + len(d.TypeUses) + len(d.ValueUses)
		if size < cataloguePageSize && i < len(declarations)-1 {
			continue
		}
		saved, err := Save(to, &page)
		if err != nil {
			return err
		}
		pages, page, size = append(pages, saved), CataloguePage{}, 0
		clear(offsets)
	}
	c.Count, c.Pages = len(declarations), pages
	return nil
}

// Declarations reads the catalogue's declarations in the order they were given.
func (c *Catalogue) Declarations(from Getter) iter.Seq2[Declaration, error] {
	return func(yield func(Declaration, error) bool) {
		for _, link := range c.Pages {
			page, err := Load[*CataloguePage](from, link)
			if err != nil {
				yield(Declaration{}, err)
				return
			}
			for i := range page.Entries {
				if !yield(page.Declaration(i), nil) {
					return
				}
			}
		}
	}
}
