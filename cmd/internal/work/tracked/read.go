package tracked

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"reflect"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/lake"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
)

// seenTable holds, for each claim, a digest of its file as it was last read or written. An edit
// made in the store then stays until the file changes.
const seenTable = "tracked"

func digestOf(text []byte) string { return object.Sum(object.Raw, text).String() }

// Contents are what a working tree's folder holds.
type Contents struct {
	Records []Record
	claims  []claimFile
}

// Read reads the folder of the project in dir, and checks every signature.
func Read(dir string) (all Contents, err error) {
	p := project(dir)
	files, err := fs.Glob(os.DirFS(dir), Folder+"/*/*.json")
	if err != nil {
		return all, err
	}
	for _, file := range files {
		text, err := p.read(file)
		if err != nil {
			return all, err
		}
		switch path.Dir(file) {
		case claimsFolder:
			var claim claimFile
			if err = decode(file, text, &claim); err == nil {
				err = claim.validate(file, all.claims)
			}
			all.claims = append(all.claims, claim)
		case reviewsFolder, decisionsFolder:
			var record Record
			record, err = parseRecord(file, text)
			all.Records = append(all.Records, record)
		}
		if err != nil {
			return all, err
		}
	}
	return all, nil
}

func (c claimFile) validate(file string, earlier []claimFile) (err error) {
	switch {
	case c.Claim == nil || c.Entity.IsZero() || slices.ContainsFunc(c.Declarations, func(b binding) bool { return b.Entity.IsZero() || b.Theorem == "" }):
		err = errors.New("it needs a claim and an entity, and each declaration an entity and a theorem")
	case slices.ContainsFunc(earlier, func(other claimFile) bool { return other.Entity == c.Entity }):
		err = errors.New("another file has the same entity")
	default:
		_, err = object.Encode(c.Claim)
	}
	if err = cmp.Or(err, object.CheckName(c.Name)); err != nil {
		return badRecord(file, err)
	}
	return nil
}

func parseRecord(file string, text []byte) (record Record, err error) {
	if err := decode(file, text, &record); err != nil {
		return record, err
	}
	if record.File = file; (record.Review == nil) == (record.Decision == nil) {
		return record, badRecord(file, errors.New("it must hold one review or one decision"))
	}
	if _, err = object.Encode(record.Body()); err == nil {
		_, err = object.Signer(record.Body())
	}
	if err != nil {
		return record, badRecord(file, err)
	}
	return record, nil
}

// Body returns the review or the decision.
func (r Record) Body() object.Signed {
	if r.Review != nil {
		return r.Review
	}
	return r.Decision
}

// Claim returns the entity that it is about.
func (r Record) Claim() object.EntityID {
	if r.Review != nil {
		return r.Review.Claim
	}
	return r.Decision.Claim
}

// Dropped returns the records that a commit has and these contents lack.
func (c Contents) Dropped(ctx context.Context, history *lake.History, commit string) (dropped []Record, err error) {
	files, err := history.Altered(ctx, commit, Folder)
	for _, file := range files {
		if folder := path.Dir(file); folder != reviewsFolder && folder != decisionsFolder {
			continue
		}
		text, err := history.Read(ctx, commit, file)
		if err != nil {
			return nil, err
		}
		// One that could not be read never counted.
		if was, unread := parseRecord(file, text); unread == nil && !slices.ContainsFunc(c.Records, func(now Record) bool { return reflect.DeepEqual(now.Body(), was.Body()) }) {
			dropped = append(dropped, was)
		}
	}
	return dropped, err
}

// TakeClaims brings the store's claims into line with the files that have changed or gone since it last saw them.
func (c Contents) TakeClaims(s *work.Store) error {
	return s.Write(func(w *work.Writer) error {
		seen, gone := w.Tx.WriteLocal(seenTable), map[object.EntityID]bool{}
		for row, err := range w.Local(seenTable).Scan(nil) {
			if err != nil {
				return err
			}
			gone[object.EntityID(row.Key)] = true
		}
		for _, file := range c.claims {
			delete(gone, file.Entity)
			text, _ := encode(file) // It has just been decoded.
			last, _, err := work.ReadLocal[string](w, seenTable, file.Entity[:])
			if err == nil && last != digestOf(text) {
				err = cmp.Or(file.take(w), work.WriteLocal(w.Tx, seenTable, file.Entity[:], digestOf(text)))
			}
			if err != nil {
				return err
			}
		}
		for claim := range gone {
			if _, err := w.Put(work.Draft{Entity: claim, Edit: work.Retract, Merge: true}); err != nil {
				return err
			} else if err := seen.Delete(claim[:]); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c claimFile) take(w *work.Writer) error {
	if _, err := w.Put(work.Draft{Entity: c.Entity, Name: c.Name, Body: c.Claim, License: c.License, Edit: work.Restore}); err != nil {
		return err
	}
	live, err := object.Live(w, c.Entity, object.KindFormalization)
	if err != nil {
		return err
	}
	wanted := c.Declarations
	for _, head := range live {
		body, err := object.Load[*object.Formalization](w, head.Body)
		if err != nil || !body.Source.IsZero() {
			continue
		}
		if at := slices.IndexFunc(wanted, func(b binding) bool { return b.Entity == head.Entity && b.Theorem == body.Theorem }); at >= 0 {
			wanted = slices.Concat(wanted[:at], wanted[at+1:])
		} else if _, err := w.Put(work.Draft{Entity: head.Entity, Edit: work.Retract}); err != nil {
			return err
		}
	}
	for _, b := range wanted {
		if heads, err := w.Heads(b.Entity); err != nil || len(heads) > 0 && !slices.Equal(heads[0].About, []object.EntityID{c.Entity}) {
			return cmp.Or(err, badRecord(claimsFolder, errors.New(c.Name+" names another claim's statement")))
		}
		if _, err := w.Put(work.Draft{
			Entity: b.Entity, Name: b.Name, About: []object.EntityID{c.Entity}, License: c.License, Edit: work.Restore,
			Body: &object.Formalization{System: object.SystemLean4, Module: b.Module, Theorem: b.Theorem, Needs: "a check of its project"},
		}); err != nil {
			return err
		}
	}
	return nil
}

// Take stores records, and returns those whose claims are not here.
func Take(s *work.Store, records []Record) (orphans []Record, err error) {
	err = s.Write(func(w *work.Writer) error {
		for _, record := range records {
			heads, err := w.Heads(record.Claim())
			if err == nil && (len(heads) == 0 || heads[0].Of != object.KindClaim) {
				orphans = append(orphans, record)
			} else if err == nil {
				_, err = w.PutFact(record.Body(), record.Claim())
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return orphans, err
}
