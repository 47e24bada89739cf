package object

import (
	"bytes"
	"cmp"
	"slices"
	"sync"
)

// Restrictions tells which versions of a graph have a body that must not
// leave: to an agent, a remote or the public. It remembers what it has read, so
// it suits one state of the graph. It may be used concurrently.
//
// A mark reaches back to an entity's earlier versions, and on to whatever is
// about that entity, since that may quote it, and to what cites it with a quotation.
// It also follows the copies that mcl makes: from a proof to its replays and its
// run, and from a run to the lemmas promoted from it.
type Restrictions struct {
	graph Graph

	lock     sync.Mutex
	subjects map[EntityID]subjectMarks
}

// subjectMarks is what one entity passes on to the things about it.
type subjectMarks struct {
	restricted bool
	// hidesStatement is set for a claim with a restricted statement; shown holds the hashes of its others.
	hidesStatement bool
	shown          []string
	// proofs are the files of a claim's restricted evidence, and runs those that made it.
	proofs []CID
	runs   []EntityID
}

// NewRestrictions returns the restrictions of g, which must itself hide nothing.
func NewRestrictions(g Graph) *Restrictions { return &Restrictions{graph: g} }

const (
	// maxAboutDepth ends a chain of subjects that runs in a circle. Honest ones are three long: event, run, claim.
	maxAboutDepth = 8
	// maxRemembered bounds memory. What is about one entity is mostly read together.
	maxRemembered = 4096
	// promotedTag marks a claim that was made of a run's obligation.
	promotedTag = "promoted"
)

// Covers reports whether the version's body is restricted.
func (r *Restrictions) Covers(version Record) (bool, error) { return r.covers(version, 0) }

func isMarked(version Record) bool { return version.Restricted }

func (r *Restrictions) covers(version Record, depth int) (bool, error) {
	if version.Restricted || depth > maxAboutDepth {
		return true, nil
	}
	if heads, err := r.graph.Heads(version.Entity); err != nil || slices.ContainsFunc(heads, isMarked) {
		return true, err
	}
	if version.Of == KindNotice || version.Of == KindRelease {
		return false, nil
	}
	for _, id := range version.About {
		subject, err := r.subject(id, depth)
		if err != nil {
			return true, err
		}
		if subject.restricted || subject.hidesStatement && version.Of != KindFormalization {
			if quotes, err := r.mayQuote(version, subject); quotes || err != nil {
				return true, err
			}
		}
		if repeats, err := r.repeatsProof(version, subject); repeats || err != nil {
			return true, err
		}
	}
	if promoted, err := r.isPromotedFromRestricted(version, depth); promoted || err != nil {
		return true, err
	}
	return r.quotesSource(version, depth)
}

// proofOf returns the file that evidence checked or offers. One that is withheld has none.
func (r *Restrictions) proofOf(version Record) (CID, error) {
	evidence, err := Load[*Evidence](r.graph, version.Body)
	switch {
	case HasCode(err, CodeMissingObject):
		return CID{}, nil
	case err != nil:
		return CID{}, err
	case evidence.Check != nil:
		return cmp.Or(evidence.Check.Proof, evidence.Check.Terms), nil
	case evidence.Report != nil:
		return evidence.Report.Proof, nil
	}
	return CID{}, nil
}

func (r *Restrictions) repeatsProof(version Record, subject subjectMarks) (bool, error) {
	if version.Of != KindEvidence || len(subject.proofs) == 0 {
		return slices.Contains(subject.runs, version.Entity), nil
	}
	proof, err := r.proofOf(version)
	return slices.Contains(subject.proofs, proof), err
}

// isPromotedFromRestricted reports whether a claim repeats the definitions and the sketch of a
// restricted run. One that has had a mark of its own goes by that alone, so that it can be freed.
func (r *Restrictions) isPromotedFromRestricted(version Record, depth int) (bool, error) {
	if version.Of != KindClaim || !slices.Contains(version.Tags, promotedTag) {
		return false, nil
	}
	versions, err := r.graph.Versions(version.Entity)
	first := slices.IndexFunc(versions, func(v Record) bool { return len(v.Parents) == 0 && !v.Run.IsZero() })
	if err != nil || first < 0 || slices.ContainsFunc(versions, isMarked) {
		return false, err
	}
	run, err := r.subject(versions[first].Run, depth+1)
	return run.restricted, err
}

// quotesSource reports whether a claim or a concept repeats the words of a source that is restricted or gone.
func (r *Restrictions) quotesSource(version Record, depth int) (bool, error) {
	if version.Of != KindClaim && version.Of != KindConcept {
		return false, nil
	}
	data, err := r.graph.Get(version.Body)
	if HasCode(err, CodeMissingObject) || err == nil && !bytes.Contains(data, []byte("quote")) {
		return false, nil // most have none, and need no decoding
	} else if err != nil {
		return true, err
	}
	var citations []Citation
	switch body, _ := Decode(data); body := body.(type) {
	case *Claim:
		citations = body.Citations
	case *Concept:
		citations = body.Citations
	}
	for _, citation := range citations {
		if citation.Quote == "" {
			continue
		}
		heads, err := r.graph.Heads(citation.Source)
		if err != nil {
			return true, err
		}
		for _, head := range heads {
			if covered, err := r.covers(head, depth+1); covered || err != nil {
				return true, err
			}
			if _, err := r.graph.Get(head.Body); HasCode(err, CodeMissingObject) {
				return true, nil
			}
		}
	}
	return false, nil
}

// mayQuote spares a bare edge, which holds only IDs, and what is about a statement that is not restricted.
func (r *Restrictions) mayQuote(version Record, subject subjectMarks) (bool, error) {
	if subject.restricted && version.Of != KindEdge {
		return true, nil
	}
	body, err := Load[Body](r.graph, version.Body)
	if HasCode(err, CodeMissingObject) {
		return true, nil
	}
	switch body := body.(type) {
	case *Edge:
		return body.Notes != "", nil
	case *Evidence:
		return body.Check == nil || !slices.Contains(subject.shown, body.Check.StatementHash), nil
	case *Review:
		return !slices.Contains(subject.shown, body.StatementHash), nil
	}
	return true, err
}

func (r *Restrictions) subject(id EntityID, depth int) (subjectMarks, error) {
	r.lock.Lock()
	marks, known := r.subjects[id]
	r.lock.Unlock()
	if known {
		return marks, nil
	}
	heads, err := r.graph.Heads(id)
	for i := 0; err == nil && i < len(heads) && !marks.restricted; i++ {
		if marks.restricted = heads[i].Restricted; !marks.restricted && len(heads[i].About) > 0 {
			marks.restricted, err = r.covers(heads[i], depth+1)
		} else if !marks.restricted {
			marks.restricted, err = r.isPromotedFromRestricted(heads[i], depth)
		}
	}
	if err == nil && !marks.restricted && len(heads) > 0 && heads[0].Of == KindClaim {
		err = r.readParts(id, &marks)
	}
	if err != nil {
		return marks, err
	}
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.subjects == nil || len(r.subjects) >= maxRemembered {
		r.subjects = map[EntityID]subjectMarks{}
	}
	r.subjects[id] = marks
	return marks, nil
}

// readParts notes which of an open claim's statements and proofs are restricted.
func (r *Restrictions) readParts(claim EntityID, marks *subjectMarks) error {
	versions, err := r.graph.About(claim, KindFormalization, KindEvidence)
	if err != nil || !slices.ContainsFunc(versions, isMarked) {
		return err
	}
	for _, version := range versions {
		heads, err := r.graph.Heads(version.Entity)
		if err == nil && version.IsReading() && !slices.ContainsFunc(heads, isMarked) {
			heads, err = r.graph.Heads(version.About[1])
		}
		if err != nil {
			return err
		}
		switch marked := slices.ContainsFunc(heads, isMarked); {
		case version.Of == KindEvidence && marked:
			proof, err := r.proofOf(version)
			if err != nil {
				return err
			}
			if marks.runs = append(marks.runs, version.Run); !proof.IsZero() {
				marks.proofs = append(marks.proofs, proof)
			}
		case version.Of == KindEvidence:
		case marked:
			marks.hidesStatement = true
		default:
			if body, err := Load[*Formalization](r.graph, version.Body); err == nil && body.Elaborated() && !version.Restricted {
				marks.shown = append(marks.shown, body.StatementHash)
			}
		}
	}
	return nil
}
