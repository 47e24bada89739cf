package releases

import (
	"context"
	"fmt"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// contain records the library terms of each statement and result of the chosen claims that rests on a library.
func contain(ctx context.Context, j *judge.Judge, in Choice) error {
	s := j.Store()
	p, err := makePlan(ctx, s, s.View, in)
	if err != nil {
		return err
	} else if err := p.refusal(); err != nil {
		return err
	}
	progress := s.Progress("gathering library terms", int64(len(p.claims)))
	defer progress.Done()
	c := container{j, map[object.CID]judge.Environment{}}
	for _, claim := range p.claims {
		status, err := s.Status(claim)
		if err != nil {
			return err
		}
		for _, statement := range status.Statements {
			if err := c.containStatement(ctx, claim, statement); err != nil {
				return fmt.Errorf("%s: %w", status.Name, err)
			}
		}
		progress.Add(1)
	}
	return nil
}

type container struct {
	judge   *judge.Judge
	located map[object.CID]judge.Environment
}

func (c container) containStatement(ctx context.Context, claim object.EntityID, statement verify.Statement) error {
	body := statement.Body
	if body == nil || !body.Elaborated() || body.Terms.IsZero() {
		return nil
	}
	pinned, err := object.Load[*object.Environment](c.judge.Store().View, body.Environment)
	if err != nil || len(pinned.Dependencies) == 0 {
		return err
	}
	for _, result := range statement.Results {
		if check := result.Evidence.Check; result.Standing != verify.Withdrawn && result.Evidence.Environment == body.Environment {
			if err := c.add(ctx, claim, result.Record, body.Environment, check.Terms, check.Theorem, false); err != nil {
				return err
			}
		}
	}
	return c.add(ctx, claim, statement.Head, body.Environment, body.Terms, body.Theorem, true)
}

// add gives the library terms the marks of the version that needs them.
func (c container) add(ctx context.Context, claim object.EntityID, holder object.Record, recorded, terms object.CID, theorem string, statementOnly bool) error {
	s := c.judge.Store()
	if _, done := judge.SelfContainedTerms(s.View, claim, terms); done {
		return nil
	}
	text, err := object.LoadFile(s.View, terms)
	if err != nil {
		return err
	}
	if _, known := c.located[recorded]; !known {
		if c.located[recorded], err = c.judge.Locate(ctx, s.View, recorded); err != nil {
			return err
		}
	}
	whole, err := c.judge.SelfContained(ctx, c.located[recorded], text, theorem, statementOnly)
	if err != nil {
		return err
	}
	return s.Write(func(w *work.Writer) error {
		file, err := object.SaveFile(w.Tx, whole)
		if err != nil {
			return err
		}
		_, err = w.Put(work.Draft{
			Entity: object.ClosureID(claim, terms), Body: &object.Closure{Terms: object.Mention{CID: terms}, Whole: file},
			About: []object.EntityID{claim}, Restricted: holder.Restricted, License: holder.License, Merge: true,
			Edit: work.Restore,
		})
		return err
	})
}
