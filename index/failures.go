package index

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/index/internal/fulltext"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
)

// failureTable holds a document for each failed attempt: its errors, and the statement it was made on.
const failureTable = "failures"

func init() {
	indexers = append(indexers, refs.Indexer{Name: failureTable, Version: 1, Kind: object.KindEvidence, Index: func(tx *refs.Tx, changes []refs.Change) error {
		var evidence []refs.Change
		for _, change := range changes {
			if change.Kind == object.KindEvidence {
				evidence = append(evidence, change)
			}
		}
		return indexEntities(tx, failureTable, evidence, failureDocument)
	}})
}

// A Failure is an entity of evidence that records a failed attempt.
type Failure struct {
	Evidence object.EntityID
	// Pattern is shared by attempts that failed alike on one statement of one claim.
	Pattern uint64
	// Times is how often this very attempt was recorded.
	Times int
}

func failureDocument(tx *sharedTx, change refs.Change) (*fulltext.Document, error) {
	head := change.After[0]
	body, _, err := readable(tx, head.Body)
	evidence, ok := body.(*object.Evidence)
	if err != nil || !ok || !evidence.Failed() {
		return nil, err
	}
	subject, salted, err := readable(tx, evidence.Subject)
	if err != nil {
		return nil, err
	}
	versions := change.Added
	if len(change.Before) > 0 {
		if versions, err = tx.Versions(change.Entity); err != nil {
			return nil, err
		}
	}
	title, statement, err := Prose(tx, subject)
	if err != nil {
		return nil, err
	}
	_, errors := evidence.Prose()
	d := &fulltext.Document{Title: title, Text: errors + "\n" + statement}
	if salted {
		d.Marks = markRestricted
	}
	if formalization, ok := subject.(*object.Formalization); ok {
		addFacets(d, facetHash, formalization.StatementHash)
	}
	class, message := evidence.Fault()
	addFacets(d, facetReason, class)
	addFacets(d, facetKind, string(object.KindEvidence))
	pattern := []string{evidence.Subject.String(), class}
	for _, claim := range head.About {
		addFacets(d, facetAbout, claim.String())
		pattern = append(pattern, claim.String())
	}
	sum := sha256.Sum256([]byte(strings.Join(slices.Concat(pattern, strings.Fields(message)), " ")))
	d.Record = binary.AppendVarint(sum[:8], int64(len(versions)))
	return d, nil
}

func decodeFailure(record []byte) (f Failure, ok bool) {
	const timesAt = len(f.Evidence) + 8
	if len(record) <= timesAt {
		return f, false
	}
	times, _ := binary.Varint(record[timesAt:])
	return Failure{object.EntityID(record), binary.BigEndian.Uint64(record[len(f.Evidence):]), int(times)}, true
}

// A FailureQuery looks for failed attempts. A match meets every field that is set.
type FailureQuery struct {
	// Words are looked for in the errors and in the statement.
	Words
	// Claim and Hash select attempts on that claim, or on a statement whose hash starts so.
	Claim object.EntityID
	Hash  string
	// Class is a check's reason, or a report's label.
	Class string
}

// SearchFailures ranks the failed attempts that match. An empty query matches all.
func (v View) SearchFailures(q FailureQuery) (Results[Failure], error) {
	return search(v, failureTable, q.Words, decodeFailure, func(query *fulltext.Query) {
		if !q.Claim.IsZero() {
			require(query, facetAbout, q.Claim.String())
		}
		requirePrefix(query, facetHash, q.Hash)
		require(query, facetReason, q.Class)
		if query.Empty() {
			require(query, facetKind, string(object.KindEvidence))
		}
	})
}
