package projects

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/mathclaim/mcl/cmd/internal/ingest/leantext"
	"github.com/mathclaim/mcl/cmd/internal/lake"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/lean/kernel/snapshot"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
	"github.com/mathclaim/mcl/refs"
)

// authorsTable remembers who wrote each passage, since git is slow to say, and each statement hash,
// since git does not see one change by way of a variable or a notation.
const authorsTable = "authors"

type authorship struct {
	Authors []string `json:"authors"`
	// Passages digests the text behind a statement.
	Passages []byte `json:"passages,omitempty"`
}

// A passage is the source of one declaration.
type passage struct {
	file        string
	first, last int
	declared    leantext.Declared
	key         []byte
	authors     []string
	// isNew means that git has just been asked, and that all is committed.
	isNew bool
}

// An inquiry finds the authors of one snapshot's statements.
type inquiry struct {
	*pass
	history  *lake.History
	sources  map[string][]byte
	passages map[*snapshot.Declaration]*passage
	learnt   map[string]authorship
}

// attribute gives each binding the authors of the commits behind its statement. Outside
// git, and in a shallow clone, whoever recorded a statement stays its author.
func (p *pass) attribute(ctx context.Context, all []*bound, earlier, now *object.Checkout) error {
	if p.Project == nil || len(all) == 0 {
		return nil
	}
	q := &inquiry{p, lake.HistoryOf(ctx, p.Project.Dir), map[string][]byte{}, map[*snapshot.Declaration]*passage{}, map[string]authorship{}}
	if q.history == nil || q.history.Shallow {
		return nil
	}
	behind := make([][]*passage, len(all))
	for i, b := range all {
		if b.declaration == nil {
			b.entry.InGit, b.entry.Authors = b.before.InGit, b.before.Authors
			continue
		}
		for _, d := range append(b.declaration.Behind(), b.declaration) {
			if found := q.passageOf(d); found != nil {
				behind[i] = append(behind[i], found)
			}
		}
	}
	if err := q.askGit(ctx); err != nil {
		return err
	}
	for i, b := range all {
		if b.declaration != nil {
			if err := q.credit(ctx, b, behind[i], earlier, now.At); err != nil {
				return err
			}
		}
	}
	return q.save()
}

// passageOf is nil for a library's declaration, and for one that Lean made.
func (q *inquiry) passageOf(d *snapshot.Declaration) *passage {
	if found, known := q.passages[d]; known || !d.IsStored() {
		return found
	}
	note, _ := q.code.Note(snapshot.Constant{Name: d.Name(), Declaration: d})
	source, read := q.sources[d.Source()]
	if !read {
		source, _ = os.ReadFile(filepath.Join(q.Project.Dir, filepath.FromSlash(d.Source()))) // A module may have no source here.
		source = plaintext.Decode(source)
		q.sources[d.Source()] = source
	}
	q.passages[d] = nil
	if declared := leantext.Declarations(lake.Lines(source, note.FirstLine, note.LastLine)); len(declared) > 0 {
		key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", d.Source(), d.Name(), declared[0].Words))
		q.passages[d] = &passage{file: d.Source(), first: note.FirstLine, last: note.LastLine, declared: declared[0], key: key[:]}
	}
	return q.passages[d]
}

func (q *inquiry) askGit(ctx context.Context) error {
	var unknown []*passage
	for _, one := range q.passages {
		if one == nil {
			continue
		}
		row, found, err := work.ReadLocal[authorship](q.owner.View, authorsTable, one.key)
		if err != nil {
			return err
		} else if one.authors = row.Authors; !found {
			unknown = append(unknown, one)
		}
	}
	progress := q.store.Progress("asking git for authors", int64(len(unknown)))
	defer progress.Done()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, one := range unknown {
		group.Go(func() error {
			defer progress.Add(1)
			authors, isCommitted, err := trail{q.history, q.Project.Dir}.writersOf(ctx, one, q.sources[one.file])
			if err != nil {
				return object.Errorf(object.Unknown, string(object.ReasonUnavailable), "git could not say who wrote %s: %w", one.file, err).WithRemedy("run `git fsck`")
			}
			if one.authors, one.isNew = authors, isCommitted; !isCommitted {
				one.authors = append(authors, q.store.Actor.String())
			}
			return nil
		})
	}
	return group.Wait()
}

func statementKey(b *bound, of reading) []byte {
	return append(b.Formalization.Entity[:], of.body.StatementHash...)
}

func (q *inquiry) credit(ctx context.Context, b *bound, behind []*passage, earlier *object.Checkout, now object.Moment) error {
	row, seen, err := work.ReadLocal[authorship](q.owner.View, authorsTable, statementKey(b, b.is))
	if err != nil {
		return err
	}
	next, words := authorship{Authors: slices.Clone(row.Authors)}, []string{}
	for _, one := range behind {
		next.Authors = append(next.Authors, one.authors...)
		words = append(words, one.declared.Words)
	}
	// Names and files are left out, or a move would hide a change in what the same words mean.
	digest := sha256.Sum256(fmt.Appendf(nil, "%q", slices.Sorted(slices.Values(words))))
	next.Passages = digest[:]
	// If the meaning changed and none of its text did, anyone who has touched the code since may have changed it.
	if !seen && b.item.StatementChanged && earlier != nil && b.is.body.Environment == b.was.body.Environment {
		was, _, err := work.ReadLocal[authorship](q.owner.View, authorsTable, statementKey(b, b.was))
		if err != nil {
			return err
		}
		if slices.Equal(was.Passages, next.Passages) {
			others, _ := q.history.AuthorsSince(ctx, earlier.At.Commit) // which a rebase may have done away with
			if next.Authors = append(next.Authors, others...); now.Dirty || len(others) == 0 {
				next.Authors = append(next.Authors, q.store.Actor.String())
			}
		}
	}
	slices.Sort(next.Authors)
	next.Authors = slices.Compact(next.Authors)
	b.entry.InGit, b.entry.Authors = true, next.Authors
	// One that cannot be read keeps its last statement, which these people need not have written.
	if b.hasStatement && (!slices.Equal(next.Authors, row.Authors) || !slices.Equal(next.Passages, row.Passages)) {
		q.learnt[string(statementKey(b, b.is))] = next
	}
	return nil
}

func (q *inquiry) save() error {
	for _, one := range q.passages {
		if one != nil && one.isNew {
			q.learnt[string(one.key)] = authorship{Authors: slices.Compact(slices.Sorted(slices.Values(one.authors)))}
		}
	}
	if len(q.learnt) == 0 {
		return nil
	}
	return q.owner.Workspace.Store.Update(refs.UpdateOptions{DryRun: q.owner.DryRun}, func(tx *refs.Tx) error {
		for key, row := range q.learnt {
			if err := work.WriteLocal(tx, authorsTable, []byte(key), row); err != nil {
				return err
			}
		}
		return nil
	})
}
