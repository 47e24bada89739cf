package refs

import (
	"iter"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
)

const (
	// codeProtectedRef means that only tags and user refs can be set by hand.
	codeProtectedRef = "protected_ref"
	codeInvalidName  = "invalid_name"
)

// The families of named refs. An entity's ref, refs/<kind>/<id>, is derived
// from its versions and cannot be set.
const (
	JournalPrefix = "refs/journals/"
	TagPrefix     = "refs/tags/"
	UserPrefix    = "refs/user/"
)

// A Ref is a name and what it points at. Only a conflicted entity or a forked
// journal has more than one target.
type Ref struct {
	Name    string       `json:"name"`
	Targets []object.CID `json:"targets"`
}

// Ref returns the targets of the ref of that full name; none if there is no such ref.
func (r *Reader) Ref(name string) ([]object.CID, error) {
	if kind, id, ok := parseEntityRef(name); ok {
		if found, err := r.has(append(tablePrefix(spaceKind, string(kind)), id[:]...)); !found {
			return nil, err
		}
		return r.HeadCIDs(id)
	}
	packed, _, err := r.value(nameKey(spaceRef, name))
	return unpackCIDs(packed), err
}

func parseEntityRef(name string) (object.Kind, object.EntityID, bool) {
	rest, isRef := strings.CutPrefix(name, "refs/")
	kind, text, _ := strings.Cut(rest, "/")
	if !isRef || object.New(object.Kind(kind)) == nil {
		return "", object.EntityID{}, false
	}
	id, err := object.ParseEntityID(text)
	return object.Kind(kind), id, err == nil
}

// Refs yields the refs whose names start with prefix: named refs, then entities by kind.
func (r *Reader) Refs(prefix string) iter.Seq2[Ref, error] {
	return func(yield func(Ref, error) bool) {
		for row, err := range r.rows(nameKey(spaceRef, prefix), nil) {
			if !yield(Ref{prefix + string(row.Key), unpackCIDs(row.Value)}, err) {
				return
			}
		}
		for _, kind := range object.Kinds() {
			family := "refs/" + string(kind) + "/"
			if !strings.HasPrefix(family, prefix) && !strings.HasPrefix(prefix, family) {
				continue
			}
			for id, err := range r.Entities(kind) {
				ref := Ref{Name: family + id.String()}
				if err == nil {
					if !strings.HasPrefix(ref.Name, prefix) {
						continue
					}
					ref.Targets, err = r.HeadCIDs(id)
				}
				if !yield(ref, err) {
					return
				}
			}
		}
	}
}

// CheckRefName refuses a name that [Tx.SetRef] would not set.
func CheckRefName(name string) error {
	if !strings.HasPrefix(name, TagPrefix) && !strings.HasPrefix(name, UserPrefix) {
		return object.Errorf(object.BadInput, codeProtectedRef, "%q is not a tag or a user ref", name).
			WithRemedy("use a name under %s or %s; other refs are derived from versions", TagPrefix, UserPrefix)
	}
	if err := object.CheckName(name); err != nil {
		return err
	}
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part == "." || part == ".." || strings.ContainsAny(part, ` *?[]{}\:`) {
			return object.Errorf(object.BadInput, codeInvalidName, "%q cannot name a ref", name).
				WithRemedy(`leave out spaces, empty or dotted parts, and the characters * ? [ ] { } \ :`)
		}
	}
	return nil
}

// SetRef points a tag or user ref at a stored block. The zero CID deletes the ref.
func (tx *Tx) SetRef(name string, target object.CID) error {
	if err := CheckRefName(name); err != nil {
		return err
	}
	if target.IsZero() {
		return tx.batch.Delete(nameKey(spaceRef, name), nil)
	}
	if err := tx.need(target); err != nil {
		return err
	}
	return tx.batch.Set(nameKey(spaceRef, name), target.Bytes(), nil)
}

// Expect fails unless the ref is at want, and only there. The zero CID means
// that it must not exist. Updates are serial, so this is compare-and-swap.
func (tx *Tx) Expect(name string, want object.CID) error {
	found, err := tx.Ref(name)
	if err != nil || want.IsZero() && len(found) == 0 || slices.Equal(found, []object.CID{want}) {
		return err
	}
	return Stale(name, want.String(), found)
}

// CodeStale means that a write was based on a head that has since changed.
const CodeStale = "stale_head"

// Stale returns the error for a write that expected another head.
func Stale(name, expected string, found []object.CID) error {
	if len(found) == 0 {
		return object.Errorf(object.No, CodeStale, "%s does not exist, expected it at %s", name, expected).
			WithObject(name).WithRemedy("leave out --expect to create it")
	}
	if expected == "" {
		expected = "none"
	}
	return object.Errorf(object.No, CodeStale, "%s is at %s, expected %s", name, found[0], expected).
		WithObject(name).WithRemedy("see what changed with `mcl log`, then retry with --expect %s", found[0])
}
