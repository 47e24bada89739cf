package query_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/verify"
)

// plain offers none of a store's shortcuts.
type plain struct {
	object.Graph
	whole object.Graph
}

func (p plain) Whole() object.Graph { return p.whole }

func statusText(g object.Graph, policy verify.Policy, claim object.EntityID) (string, error) {
	status, err := verify.Assess(g, policy, claim)
	return string(sure(json.Marshal(status))), err
}

// idle adds enough claims that a store keeps what it derives.
func (s *shelf) idle() {
	s.ok(s.store.Update(refs.UpdateOptions{}, func(tx *refs.Tx) error {
		body := sure(object.Save(tx, &object.Claim{Text: "Idle."}))
		for range 200 {
			s.clock++
			sure(tx.Add(&object.Version{Entity: object.DeriveEntityID(object.KindClaim, fmt.Sprint("idle", s.clock)), Of: object.KindClaim, Body: body, Actor: object.Actor{Name: "alice"}, Time: s.clock}))
		}
		return nil
	}))
}

func (s *shelf) keptStatuses(store *refs.Store) (statuses []string, derived int) {
	var count atomic.Int64
	s.ok(store.View(func(snapshot *refs.Reader) (err error) {
		statuses, err = index.Derivation[string]{Name: "test", Given: s.Policy, Derive: func(g object.Graph, claim object.EntityID) (string, error) {
			if count.Add(1); sure(g.Heads(claim))[0].Name == "" {
				return "", nil
			}
			return statusText(g, s.Policy, claim)
		}}.All(s.t.Context(), index.View{Reader: snapshot})
		return err
	}))
	return statuses, int(count.Load())
}

func TestWhatAStoreKeepsOrAbridgesEqualsThePureFunction(t *testing.T) {
	for seed := range uint64(3) {
		s, random := newShelf(t), rand.New(rand.NewPCG(seed, 19))
		s.idle()
		source := s.add("book", &object.Source{Type: object.SourceTextbook, Title: "A book"})
		var claims, statements []object.Record
		for i := range 3 {
			claims = append(claims, s.add(fmt.Sprint("c", i), &object.Claim{Text: fmt.Sprint("Claim ", i), Citations: []object.Citation{{Source: source.Entity}}}))
			statements = append(statements, s.state(claims[i], fmt.Sprint(i, " = ", i)))
		}
		others, keys := []object.Record{source}, s.Policy.Keys
		abridged, recalled := 0, 0
		for step := range 160 {
			i := random.IntN(3)
			other := others[random.IntN(len(others))]
			switch act := random.IntN(40); {
			case act < 20:
				others = append(others, s.attempt(statements[i], fmt.Sprint("wrong ", step), "no"))
			case act < 24:
				others = append(others, s.relate(s.claim(fmt.Sprint("user", step), "A user."), object.EdgeDependsOn, claims[i]))
			case act < 26:
				s.edit(other, nil, retract)
			case act < 28:
				s.edit(other, nil, func(v *object.Version) { v.About = nil })
			case act == 28:
				s.edit(other, nil, restrict)
			case act == 29:
				copied := *other.Version
				copied.Entity = object.DeriveEntityID(other.Of, fmt.Sprint("copy", step))
				s.record(copied, nil)
			case act == 30 && step > 100:
				s.ok(s.store.Update(refs.UpdateOptions{}, func(tx *refs.Tx) error { return tx.Withhold(other.Body) }))
			case act == 31 && step > 80:
				others = append(others, s.attempt(statements[i], "rfl", ""))
			case act == 32:
				s.review(claims[i], fmt.Sprint(i, " = ", i))
			case act == 33:
				claims[i] = s.edit(claims[i], nil, func(v *object.Version) { v.License = "CC0-1.0" })
			case act == 34:
				source = s.edit(source, nil, func(v *object.Version) { v.License = []string{"", "CC0-1.0"}[random.IntN(2)] })
			case act == 35:
				s.Policy.Keys = keys[:random.IntN(3)]
			case act == 36:
				others = append(others, s.relate(claims[(i+1)%3], object.EdgeSupersedes, claims[i]))
			case act == 37 && step%4 == 0:
				s.idle()
			}
			s.ok(s.store.EnsureIndexes())
			kept, derived := s.keptStatuses(s.store)
			if derived < 200 {
				recalled++
			}
			for _, claim := range claims {
				want := sure(statusText(plain{Graph: s.View}, s.Policy, claim.Entity))
				if !slices.Contains(kept, want) {
					at := slices.IndexFunc(kept, func(text string) bool { return strings.Contains(text, `"entity":"`+claim.Entity.String()) })
					t.Fatalf("seed %d, step %d: the store has\n%s\nand the function gives\n%s", seed, step, kept[at], want)
				}
				agent := s.View.ForAgent()
				if got, want := sure(statusText(agent, s.Policy, claim.Entity)), sure(statusText(plain{agent, plain{Graph: s.View}}, s.Policy, claim.Entity)); got != want {
					t.Fatalf("seed %d, step %d: an agent gets\n%s\nand the function gives\n%s", seed, step, got, want)
				}
				if len(sure(index.Brief{View: s.View}.About(claim.Entity))) < len(sure(s.View.About(claim.Entity))) {
					abridged++
				}
			}
		}
		if abridged < 40 || recalled < 100 {
			t.Errorf("seed %d: only %d lists were abridged and %d answers recalled", seed, abridged, recalled)
		}
	}
}

func TestAStoreThatIsOnlyReadKeepsWhatWasDerivedUntilABlockIsErased(t *testing.T) {
	s, dir := newShelf(t), t.TempDir()+"/copy"
	s.idle()
	secret := s.claim("secret", "To be erased.")
	s.ok(s.store.Checkpoint(dir))
	derivedIn := func(readOnly bool, first func(*refs.Tx) error) int {
		store := sure(refs.Open(dir, refs.Options{ReadOnly: readOnly, Indexers: index.Indexers()}))
		defer func() { s.ok(store.Close()) }()
		s.ok(store.Update(refs.UpdateOptions{}, first))
		_, derived := s.keptStatuses(store)
		return derived
	}
	nothing := func(*refs.Tx) error { return nil }
	erase := func(tx *refs.Tx) error { return tx.Delete(secret.Body) }
	got := []int{derivedIn(true, nothing), derivedIn(true, nothing), derivedIn(false, erase), derivedIn(true, nothing)}
	if want := []int{201, 0, 201, 1}; !slices.Equal(got, want) {
		t.Errorf("claims derived in each of four processes: %v, not %v", got, want)
	}
}
