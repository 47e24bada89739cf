package query

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// KindDeclaration is the kind of a [Hit] or [Node] that is a catalogued declaration, and no entity.
const KindDeclaration object.Kind = "declaration"

// A Search looks for entities and declarations. A hit meets every field that is set.
type Search struct {
	// Text is words as [index.Words] reads them, or a name, ID, CID or hash.
	Text  string
	Any   bool
	Kinds []object.Kind
	// Status is a value of a claim's research, verification or fidelity status.
	Status string
	// Concept keeps the claims that list it, and whatever has an edge to it.
	Concept object.EntityID
	Glob    string
	Tag     string
}

// A Hit is one result of a search.
type Hit struct {
	// Name is the entity's own, or else that of what it is about.
	Name   string          `json:"name"`
	Kind   object.Kind     `json:"kind"`
	Entity object.EntityID `json:"entity,omitzero"`
	// CID is the current version, or the exact object that was asked for. A
	// declaration has that of its module's catalogue.
	CID object.CID `json:"cid"`
	// Status is a claim's research status.
	Status  verify.Research `json:"status,omitempty"`
	Title   string          `json:"title,omitempty"`
	Snippet string          `json:"snippet,omitempty"`
	// Exact is set when the query is this hit's name, ID or hash.
	Exact      bool `json:"exact,omitempty"`
	Restricted bool `json:"restricted,omitempty"`
	Retracted  bool `json:"retracted,omitempty"`
	// Module is where a declaration is.
	Module string `json:"module,omitempty"`
}

// Hits is a page of results.
type Hits struct {
	Results []Hit `json:"results"`
	// Next is the cursor of the following page, if there is one.
	Next string `json:"next,omitempty"`
}

// A lane is a ranked list, of which filters may drop any item.
type lane struct {
	length int
	hit    func(i int) (*Hit, error)
}

// entitiesPerDeclaration keeps a large library from crowding out the store's own claims.
const entitiesPerDeclaration = 2

// Search returns exact matches, then the best entities, with a declaration in every third place.
func (e Engine) Search(s Search, page Page) (Hits, error) {
	s.Text = strings.TrimSpace(s.Text)
	p, err := page.open(s)
	if err == nil {
		err = s.check()
	}
	if err != nil {
		return Hits{}, err
	}
	run := &searching{Engine: e, Search: s, words: index.Words{Text: s.Text, Any: s.Any, Restricted: e.Restricted}, catalogue: e.catalogue()}
	run.snippet = run.words.Snippets()
	entities, declarations, err := run.lanes()
	if err != nil {
		return Hits{}, err
	}
	lanes, at := [2]lane{entities, declarations}, p.at
	found := Hits{Results: []Hit{}}
	for at[0] < entities.length || at[1] < declarations.length {
		turn := 0
		if at[0] >= entities.length || at[1] < declarations.length && at[0] >= len(run.exact) && at[0] >= (at[1]+1)*entitiesPerDeclaration {
			turn = 1
		}
		hit, err := lanes[turn].hit(at[turn])
		switch {
		case err != nil:
			return Hits{}, err
		case hit != nil && len(found.Results) == p.limit:
			found.Next = p.cursor(at)
			return found, nil
		case hit != nil:
			found.Results = append(found.Results, *hit)
		}
		at[turn]++
	}
	return found, nil
}

// Statuses lists the values that [Search.Status] takes.
func Statuses() []string {
	all := slices.Concat(verify.Research("").Values(), verify.Verification("").Values(), verify.Fidelity("").Values())
	slices.Sort(all)
	return slices.Compact(all)
}

func (s Search) check() error {
	for _, kind := range s.Kinds {
		if kind != KindDeclaration && object.New(kind) == nil {
			return object.Invalidf("%q is not a kind", kind).WithRemedy("use one of: %s", strings.Trim(fmt.Sprint(append(object.Kinds(), KindDeclaration)), "[]"))
		}
	}
	if s.Status != "" && !slices.Contains(Statuses(), s.Status) {
		return object.Invalidf("%q is not a status", s.Status).WithRemedy("use one of: %s", strings.Join(Statuses(), ", "))
	}
	if s.Text+s.Status+s.Glob+s.Tag == "" && len(s.Kinds) == 0 && s.Concept.IsZero() {
		return object.Invalidf("there is nothing to search for").WithRemedy("give some words, a name or a hash, or a filter such as --kind claim")
	}
	return checkGlob(s.Glob)
}

func checkGlob(glob string) error {
	if !doublestar.ValidatePattern(glob) {
		return object.Invalidf("%q is not a valid pattern", glob).WithRemedy("close each [ and {, or write a backslash before it")
	}
	return nil
}

func matchesGlob(glob, name string) bool {
	return glob == "" || doublestar.MatchUnvalidated(glob, name)
}

// fixedStart returns what every name that matches a pattern starts with.
func fixedStart(glob string) string {
	if at := strings.IndexAny(glob, `*?[{\`); at >= 0 {
		return strings.TrimSuffix(glob[:at], "/") // a/** matches a
	}
	return glob
}

// searching is the state of one search.
type searching struct {
	Engine
	Search
	words     index.Words
	snippet   func(string) string
	catalogue *catalogue
	// members is what the concept admits, or nil without one.
	members map[object.EntityID]bool
	exact   []Hit
}

func (s *searching) wants(kind object.Kind) bool {
	switch {
	case s.Status != "" && kind != object.KindClaim:
		return false
	case kind == KindDeclaration && (s.Tag != "" || s.members != nil):
		return false
	}
	return len(s.Kinds) == 0 || slices.Contains(s.Kinds, kind)
}

func (s *searching) lanes() (entities, declarations lane, err error) {
	if !s.Concept.IsZero() {
		if s.members, err = s.conceptMembers(s.Concept); err != nil {
			return lane{}, lane{}, err
		}
	}
	if s.Status != "" && s.wants(object.KindClaim) {
		s.Kinds = []object.Kind{object.KindClaim}
	}
	ranked := s.listed
	if s.Text != "" {
		ranked = s.ranked
		if err := s.lookUp(); err != nil {
			return lane{}, lane{}, err
		}
	}
	rest, err := ranked()
	if err != nil {
		return lane{}, lane{}, err
	}
	entities = lane{len(s.exact) + rest.length, func(i int) (*Hit, error) {
		if i < len(s.exact) {
			return &s.exact[i], nil
		}
		return s.unlessExact(rest.hit(i - len(s.exact)))
	}}
	if !s.wants(KindDeclaration) {
		return entities, lane{}, nil
	}
	listings, err := s.View.SearchDeclarations(index.DeclarationQuery{Words: s.words, NamePrefix: fixedStart(s.Glob), All: true})
	if err != nil {
		return lane{}, lane{}, err
	}
	return entities, lane{listings.Len(), func(i int) (*Hit, error) {
		listing, err := listings.At(i)
		if err != nil {
			return nil, err
		}
		return s.unlessExact(s.declarationHit(listing))
	}}, nil
}

func (s *searching) unlessExact(hit *Hit, err error) (*Hit, error) {
	if hit != nil && slices.ContainsFunc(s.exact, hit.sameAs) {
		return nil, err
	}
	return hit, err
}

func (h *Hit) sameAs(other Hit) bool {
	return h.Entity == other.Entity && h.Name == other.Name && h.Module == other.Module
}

func (e Engine) conceptMembers(concept object.EntityID) (map[object.EntityID]bool, error) {
	members := map[object.EntityID]bool{}
	claims, err := e.View.SearchText(index.TextQuery{Words: index.Words{Restricted: e.Restricted}, Concept: concept})
	if err != nil {
		return nil, err
	}
	ids, err := claims.Top(claims.Len())
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		members[id] = true
	}
	links, err := object.Edges(e.View, concept)
	for _, link := range links {
		if link.To == concept {
			members[link.From] = true
		}
	}
	return members, err
}

func (s *searching) ranked() (lane, error) {
	matches, err := s.View.SearchText(index.TextQuery{Words: s.words, Kinds: s.Kinds})
	if err != nil {
		return lane{}, err
	}
	return lane{matches.Len(), func(i int) (*Hit, error) {
		id, err := matches.At(i)
		if err != nil || s.members != nil && !s.members[id] {
			return nil, err
		}
		found, err := s.load(id)
		if err != nil || found == nil || found.body == nil {
			return nil, err // a match on words that the reader may not see would give them away
		}
		if found.Of == object.KindFormalization && found.subject.Version != nil && s.Glob+s.Tag == "" && s.members == nil {
			// Its claim stands for it.
			if twice, err := matches.Has(found.subject.Entity); twice || err != nil {
				return nil, err
			}
		}
		return s.entityHit(found)
	}}, nil
}

// listed serves a search by filters alone.
func (s *searching) listed() (lane, error) {
	var ids []object.EntityID
	switch {
	case s.members != nil:
		ids = slices.SortedFunc(maps.Keys(s.members), object.EntityID.Compare)
	case s.Glob != "":
		named, err := s.View.NamedWithPrefix(fixedStart(s.Glob), 0, s.Kinds...)
		if err != nil {
			return lane{}, err
		}
		seen := map[object.EntityID]bool{}
		for _, n := range named {
			if !seen[n.Entity] && matchesGlob(s.Glob, n.Name) {
				ids, seen[n.Entity] = append(ids, n.Entity), true
			}
		}
	default:
		for _, kind := range slices.DeleteFunc(object.Kinds(), func(kind object.Kind) bool { return !s.wants(kind) }) {
			for id, err := range s.View.Entities(kind) {
				if err != nil {
					return lane{}, err
				}
				ids = append(ids, id)
			}
		}
	}
	return lane{len(ids), func(i int) (*Hit, error) {
		found, err := s.load(ids[i])
		if err != nil || found == nil || found.Retracted {
			return nil, err
		}
		return s.entityHit(found)
	}}, nil
}

// entityHit returns nil for an entity that a filter drops.
func (s *searching) entityHit(found *entity) (*Hit, error) {
	named := slices.ContainsFunc(append([]string{found.name()}, found.Aliases...), func(name string) bool { return matchesGlob(s.Glob, name) })
	if !named || !s.wants(found.Of) || s.members != nil && !s.members[found.Entity] || s.Tag != "" && !slices.Contains(found.Tags, s.Tag) {
		return nil, nil
	}
	hit := &Hit{
		Name: found.name(), Kind: found.Of, Entity: found.Entity, CID: found.CID,
		Restricted: found.Restricted, Retracted: found.Retracted,
	}
	if found.Of == object.KindClaim {
		status, err := s.assessLoaded(found)
		axes := []string{string(status.Research), string(status.Verification), string(status.Fidelity)}
		if err != nil || s.Status != "" && !slices.Contains(axes, s.Status) {
			return nil, err
		}
		hit.Status = status.Research
	}
	title, text, err := index.Prose(s.View, found.body)
	hit.Title, hit.Snippet = s.snippet(title), s.snippet(text)
	return hit, err
}

func (s *searching) declarationHit(listing index.Listing) (*Hit, error) {
	if !s.wants(KindDeclaration) || !matchesGlob(s.Glob, listing.Name) {
		return nil, nil
	}
	d, err := s.catalogue.read(listing)
	if d == nil {
		return nil, err
	}
	return &Hit{Name: d.Name, Kind: KindDeclaration, CID: d.CID, Module: d.Module, Title: d.Kind, Snippet: s.snippet(cmp.Or(d.Doc, d.Type))}, nil
}
