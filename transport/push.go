package transport

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

// The files of a remote.
const (
	packsFolder    = "packs"     // <hash>.mclpack: objects
	releasesFolder = "releases"  // <tag>.mclpack: a whole release
	noticesFolder  = "notices"   // <CID>: a takedown notice
	pushesFolder   = "pushes"    // <ID>.json: the record of a push
	headsFolder    = "heads"     // <ID>: marks a push that no other follows
	headsFile      = "HEADS.txt" // the same IDs, for a reader that cannot list
)

const (
	recordFormat  = 1
	maxRecordSize = 32 << 20
	maxHeads      = 10_000
)

// A PushID is the SHA-256 of a push's record, in hex.
type PushID string

func isHash(text string) bool {
	return len(text) == 2*sha256.Size && strings.Trim(text, "0123456789abcdef") == ""
}

func hashOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func (id PushID) file() string { return pushesFolder + "/" + string(id) + ".json" }

// Contents is what a remote holds.
type Contents struct {
	// Journals may list an entry that another one follows, until a pusher has both.
	Journals []object.JournalHead `json:"journals"`
	Refs     []Ref                `json:"refs,omitempty"`
	// Takedowns are the notices whose bodies were removed, and may not come back.
	Takedowns []object.CID `json:"takedowns,omitempty"`
	// Gaps is set once any body was withheld. Until then, the remote has all
	// that its versions need, and a pusher may count on that.
	Gaps bool `json:"gaps,omitempty"`
}

// A Ref is a tag, a user ref or a release on a remote.
type Ref struct {
	Name   string     `json:"name"`
	Target object.CID `json:"target"`
	// Generation is that of the push that set it. The later one wins a race.
	Generation int64 `json:"generation"`
}

// A Push is the record of one push.
type Push struct {
	ID     PushID `json:"-"`
	Format int    `json:"format"`
	// Generation is greater than that of each parent.
	Generation int64    `json:"generation"`
	Parents    []PushID `json:"parents,omitempty"`
	Packs      []File   `json:"packs,omitempty"`
	// Brings lists the journal entries and ref targets that the packs were made for.
	Brings []object.CID `json:"brings,omitempty"`
	// Whole means that the packs need no earlier push.
	Whole bool `json:"whole,omitempty"`
	// Contents is what the remote holds with this push.
	Contents
}

// A State is a remote at one moment.
type State struct {
	// Heads is empty for a remote that nothing was pushed to.
	Heads []*Push
	Contents
}

// A Mark remembers a head, so that a later visit can tell whether it was lost.
type Mark struct {
	ID         PushID `json:"id"`
	Generation int64  `json:"generation"`
}

// Marks returns a mark for each head.
func (s *State) Marks() []Mark {
	marks := make([]Mark, len(s.Heads))
	for i, head := range s.Heads {
		marks[i] = Mark{head.ID, head.Generation}
	}
	return marks
}

// NextGeneration returns the generation of a push that follows s.
func (s *State) NextGeneration() int64 {
	var latest int64
	for _, head := range s.Heads {
		latest = max(latest, head.Generation)
	}
	return latest + 1
}

// Ref returns the ref of that name.
func (c *Contents) Ref(name string) (Ref, bool) {
	at, found := slices.BinarySearchFunc(c.Refs, name, func(ref Ref, name string) int { return strings.Compare(ref.Name, name) })
	if !found {
		return Ref{}, false
	}
	return c.Refs[at], true
}

// with returns the union of two contents, in a form that depends only on the set.
func (c Contents) with(other Contents) Contents {
	all := Contents{
		Journals: slices.Concat(c.Journals, other.Journals), Refs: slices.Concat(c.Refs, other.Refs),
		Takedowns: slices.Concat(c.Takedowns, other.Takedowns),
	}
	slices.SortFunc(all.Journals, func(a, b object.JournalHead) int {
		return cmp.Or(cmp.Compare(a.Journal, b.Journal), cmp.Compare(a.Sequence, b.Sequence), a.Entry.Compare(b.Entry.CID))
	})
	slices.SortFunc(all.Refs, func(a, b Ref) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(b.Generation, a.Generation), a.Target.Compare(b.Target))
	})
	slices.SortFunc(all.Takedowns, object.CID.Compare)
	sameName := func(a, b Ref) bool { return a.Name == b.Name }
	return Contents{slices.Compact(all.Journals), slices.CompactFunc(all.Refs, sameName), slices.Compact(all.Takedowns), c.Gaps || other.Gaps}
}

func (r *Remote) readWhole(ctx context.Context, name string, limit int64) ([]byte, error) {
	var content bytes.Buffer
	err := r.read(ctx, &content, name, 0, limit)
	return content.Bytes(), err
}

// headIDs passes over other names, such as a file manager's own files.
func (r *Remote) headIDs(ctx context.Context) ([]PushID, error) {
	var names []string
	var err error
	if r.CheckWritable() == nil {
		names, err = r.list(ctx, headsFolder)
	} else {
		names, err = r.readHeadsFile(ctx)
	}
	var ids []PushID
	for _, name := range names {
		if isHash(name) {
			ids = append(ids, PushID(name))
		}
	}
	if len(ids) > maxHeads {
		return nil, r.damaged("it has more than %d heads", maxHeads)
	}
	slices.Sort(ids)
	return slices.Compact(ids), err
}

func (r *Remote) readHeadsFile(ctx context.Context) ([]string, error) {
	text, err := r.readWhole(ctx, headsFile, maxHeads*100)
	if object.HasCode(err, object.CodeNotFound) {
		return nil, nil
	}
	return strings.Fields(string(plaintext.Decode(text))), err
}

// State reads the remote's heads.
func (r *Remote) State(ctx context.Context) (*State, error) {
	ids, err := r.headIDs(ctx)
	if err != nil {
		return nil, err
	}
	state := &State{}
	for _, id := range ids {
		head, err := r.readPush(ctx, id)
		if err != nil {
			return nil, err
		}
		state.Heads, state.Contents = append(state.Heads, head), state.with(head.Contents)
	}
	return state, nil
}

func (r *Remote) readPush(ctx context.Context, id PushID) (*Push, error) {
	if push := r.pushes[id]; push != nil {
		return push, nil
	}
	record, err := r.readWhole(ctx, id.file(), maxRecordSize)
	if object.HasCode(err, object.CodeNotFound) || err == nil && hashOf(record) != string(id) {
		return nil, r.damaged("%s is missing or altered", id.file()).WithRemedy("push to a new remote from a store that has everything")
	} else if err != nil {
		return nil, err
	}
	push, err := r.decodePush(record)
	if err == nil {
		r.pushes[id] = push
	}
	return push, err
}

// decodePush admits only names that stay within the remote and the download folder.
func (r *Remote) decodePush(record []byte) (*Push, error) {
	push := &Push{ID: PushID(hashOf(record))}
	err := json.Unmarshal(record, push)
	if push.Format > recordFormat {
		return nil, object.Errorf(object.BadInput, object.CodeUnknownSchema, "%s was written by a newer mcl", r).WithRemedy("upgrade mcl")
	}
	if err != nil || push.Format != recordFormat || push.Generation < 1 || push.Generation > 1<<53 ||
		slices.ContainsFunc(push.Parents, func(id PushID) bool { return !isHash(string(id)) }) ||
		slices.ContainsFunc(push.Packs, func(f File) bool { return !isHash(f.Name) || f.Size < 0 || f.Size > maxPartSize }) ||
		slices.ContainsFunc(push.Journals, func(h object.JournalHead) bool { return h.Entry.IsZero() }) ||
		slices.ContainsFunc(push.Refs, func(ref Ref) bool { return object.CheckName(ref.Name) != nil || ref.Target.IsZero() }) {
		return nil, r.damaged("%s is not the record of a push", push.ID.file())
	}
	return push, nil
}

// Walk visits pushes from the heads back, each once. It goes on to the
// parents of a push for which visit returns true.
func (r *Remote) Walk(ctx context.Context, from *State, visit func(*Push) (bool, error)) error {
	seen := map[PushID]bool{}
	for _, head := range from.Heads {
		seen[head.ID] = true
	}
	for queue := slices.Clone(from.Heads); len(queue) > 0; queue = queue[1:] {
		if further, err := visit(queue[0]); err != nil {
			return err
		} else if !further {
			continue
		}
		for _, id := range queue[0].Parents {
			if seen[id] {
				continue
			}
			seen[id] = true
			parent, err := r.readPush(ctx, id)
			if err != nil {
				return err
			}
			queue = append(queue, parent)
		}
	}
	return nil
}

// Keeps reports whether the remote still has the pushes that were marked.
// If not, it has gone backwards.
func (r *Remote) Keeps(ctx context.Context, state *State, marks []Mark) (bool, error) {
	lost := slices.Clone(marks)
	err := r.Walk(ctx, state, func(push *Push) (bool, error) {
		lost = slices.DeleteFunc(lost, func(m Mark) bool { return m.ID == push.ID })
		return slices.ContainsFunc(lost, func(m Mark) bool { return m.Generation < push.Generation }), nil
	})
	return len(lost) == 0, err
}

// Publish makes a push, whose files are uploaded, the successor of the heads
// in after. Its Journals replace theirs; the rest adds to theirs.
func (r *Remote) Publish(ctx context.Context, after *State, push Push) (*State, error) {
	push.Format, push.Generation, push.Parents = recordFormat, after.NextGeneration(), nil
	push.Contents = push.with(Contents{Refs: after.Refs, Takedowns: after.Takedowns, Gaps: after.Gaps})
	for _, head := range after.Heads {
		push.Parents = append(push.Parents, head.ID)
	}
	record, err := json.Marshal(push)
	if err != nil {
		return nil, err
	}
	if len(record) > maxRecordSize {
		return nil, object.Errorf(object.BadInput, object.CodeLimit, "the remote's list of journals and refs would be over %d bytes", maxRecordSize).
			WithRemedy("push fewer refs")
	}
	push.ID = PushID(hashOf(record))
	if err := r.putBytes(ctx, push.ID.file(), record); err != nil {
		return nil, err
	}
	if err := r.putBytes(ctx, headsFolder+"/"+string(push.ID), []byte("\n")); err != nil {
		return nil, err
	}
	for _, parent := range push.Parents {
		if err := r.remove(ctx, headsFolder+"/"+string(parent)); err != nil {
			return nil, err
		}
	}
	return &State{[]*Push{&push}, push.Contents}, r.Advertise(ctx)
}

func (r *Remote) putBytes(ctx context.Context, name string, content []byte) error {
	return r.put(ctx, name, bytes.NewReader(content), int64(len(content)))
}

// Advertise brings the list of heads that web readers use up to date. Each
// writer looks again after writing, so the last of a race leaves it right.
func (r *Remote) Advertise(ctx context.Context) error {
	const attempts = 20 // past these, a later writer is about to do the same
	for range attempts {
		advertised, err := r.readHeadsFile(ctx)
		if err != nil && !object.HasCode(err, object.CodeCorrupt) {
			return err
		}
		ids, err := r.headIDs(ctx)
		if err != nil || slices.EqualFunc(ids, advertised, func(id PushID, name string) bool { return string(id) == name }) {
			return err
		}
		var text []byte
		for _, id := range ids {
			text = append(append(text, id...), '\n')
		}
		if err := r.putBytes(ctx, headsFile, text); err != nil {
			return err
		}
	}
	return nil
}
