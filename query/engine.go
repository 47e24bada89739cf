// Package query answers questions about a store: what matches some words, what
// was said or tried before, what depends on what, and what an agent needs to
// know about a claim. It only reads, and the same store gives the same answer.
package query

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"slices"

	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// codeInvalidCursor means that the cursor belongs to another query.
const codeInvalidCursor = "invalid_cursor"

// An Engine queries one view of a store for one reader. Where others may write
// meanwhile, the view must be a snapshot.
type Engine struct {
	View   index.View
	Policy verify.Policy
	// Restricted lets restricted content be matched and quoted. Leave it unset
	// for any answer that leaves the owner's hands.
	Restricted bool
}

// The number of results on a page.
const (
	DefaultLimit = 20
	MaxLimit     = 1000
)

// A Page selects part of a long answer.
type Page struct {
	Limit int
	// Cursor is what the page before returned for the same question.
	Cursor string
}

// A position is how far each of two lists has been read.
type position [2]int

// A pager reads and writes the cursors of one question.
type pager struct {
	limit    int
	at       position
	question uint32
}

// open binds a cursor to its question, which must not hold the page itself.
func (p Page) open(question any) (pager, error) {
	asked, err := json.Marshal(question)
	if err != nil {
		return pager{}, err
	}
	opened := pager{limit: cmp.Or(p.Limit, DefaultLimit), question: crc32.ChecksumIEEE(asked)}
	if p.Limit < 0 || p.Limit > MaxLimit {
		return pager{}, object.Invalidf("a page holds 1 to %d results, not %d", MaxLimit, p.Limit).WithRemedy("page through more with the cursor")
	}
	if p.Cursor == "" {
		return opened, nil
	}
	raw, err := base64.RawURLEncoding.DecodeString(p.Cursor)
	if err != nil || len(raw) != 12 || binary.BigEndian.Uint32(raw[8:]) != opened.question {
		return pager{}, object.Errorf(object.BadInput, codeInvalidCursor, "that cursor does not belong to this query").
			WithRemedy("repeat the query and its filters exactly, or leave the cursor out")
	}
	opened.at = position{int(binary.BigEndian.Uint32(raw)), int(binary.BigEndian.Uint32(raw[4:]))}
	return opened, nil
}

func (p pager) cursor(at position) string {
	var raw []byte
	for _, n := range []uint32{uint32(at[0]), uint32(at[1]), p.question} {
		raw = binary.BigEndian.AppendUint32(raw, n)
	}
	return base64.RawURLEncoding.EncodeToString(raw)
}

// cut returns the page's part of a whole list, and the cursor of the rest.
func cut[T any](p pager, all []T) (page []T, next string) {
	from := min(p.at[0], len(all))
	to := min(from+p.limit, len(all))
	if to < len(all) {
		next = p.cursor(position{to})
	}
	return append([]T{}, all[from:to]...), next
}

// An entity is a current version with what the reader may see of it.
type entity struct {
	object.Record
	// body is nil if it is withheld, or restricted for this reader.
	body object.Body
	// subject is the first entity that it is about, if that is here.
	subject object.Record
	// heads and data are as the store gave them, where they were read.
	heads []object.Record
	data  []byte
}

// current returns a zero record for an unknown entity, and some head of a conflict.
func (e Engine) current(id object.EntityID) (object.Record, error) {
	heads, err := e.View.Heads(id)
	head, _ := object.Current(heads)
	return head, err
}

// load reads an entity, or returns nil if it is not here.
func (e Engine) load(id object.EntityID) (*entity, error) {
	heads, err := e.View.Heads(id)
	if err != nil || len(heads) == 0 {
		return nil, err
	}
	head, _ := object.Current(heads)
	found, err := e.open(head)
	if err != nil {
		return nil, err
	}
	found.heads = heads
	return found, nil
}

// open reads a version, and its body if the reader may see that.
func (e Engine) open(head object.Record) (*entity, error) {
	found := &entity{Record: head}
	for _, id := range slices.Backward(head.About) {
		subject, err := e.current(id)
		if err != nil {
			return nil, err
		} else if subject.Version != nil {
			found.subject = subject
		}
	}
	if !e.Restricted {
		if hidden, err := object.NewRestrictions(index.Brief{View: index.View{Reader: e.View.Reader.Whole()}}).Covers(head); hidden || err != nil {
			return found, err
		}
	}
	data, err := e.View.Get(head.Body)
	if object.HasCode(err, object.CodeMissingObject) {
		return found, nil
	} else if err != nil {
		return nil, err
	}
	found.data = data
	found.body, err = object.Decode(data)
	return found, err
}

// optional loads a body, or gives nil if it is withheld.
func optional[B object.Body](from object.Getter, c object.CID) (B, error) {
	body, err := object.Load[B](from, c)
	if object.HasCode(err, object.CodeMissingObject) {
		return body, nil
	}
	return body, err
}

// as returns an entity's body if it is here, visible and of that type.
func as[B object.Body](found *entity) (body B, ok bool) {
	if found != nil {
		body, ok = found.body.(B)
	}
	return body, ok
}

// name falls back on the name of what the entity is about, then on its ID.
func (found *entity) name() string {
	if found.Name == "" && found.subject.Version != nil {
		return found.subject.Label()
	}
	return found.Label()
}

func (e Engine) assess(claim object.EntityID) (verify.Status, error) {
	return verify.AssessResearch(e.View, e.Policy, claim)
}

// assessLoaded is assess for a claim whose heads and body were just read.
func (e Engine) assessLoaded(claim *entity) (verify.Status, error) {
	return verify.AssessResearch(preloaded{e.View, claim}, e.Policy, claim.Entity)
}

type preloaded struct {
	index.View
	known *entity
}

func (p preloaded) Heads(id object.EntityID) ([]object.Record, error) {
	if id == p.known.Entity && p.known.heads != nil {
		return p.known.heads, nil
	}
	return p.View.Heads(id)
}

func (p preloaded) Get(c object.CID) ([]byte, error) {
	if c == p.known.Body && p.known.data != nil {
		return p.known.data, nil
	}
	return p.View.Get(c)
}

// kernelProof returns an unconditional proof that counts for the reader, of a
// statement that no review rejects. The statement may be unreviewed.
func kernelProof(status verify.Status) (verify.Result, bool) {
	if status.Conflict || status.Head.Retracted || status.Research == verify.Disproved {
		return verify.Result{}, false
	}
	for _, statement := range status.Statements {
		for _, result := range statement.Results {
			if statement.Fidelity != verify.FidelityRejected && result.Standing == verify.Counts && !result.Refutes && len(result.Conditions) == 0 {
				return result, true
			}
		}
	}
	return verify.Result{}, false
}
