package object

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// codeInvalidName means that that text cannot be the name of an entity or a ref.
const codeInvalidName = "invalid_name"

// KindVersion is the kind of [Version].
const KindVersion Kind = "version"

// A Version records a body as the state of an entity. A correction or a
// retraction is a child version. Versions travel even when their bodies are
// restricted, so they hold no prose.
type Version struct {
	Entity  EntityID  `json:"entity"`
	Of      Kind      `json:"kind"`
	Name    string    `json:"name,omitempty"`
	Body    CID       `json:"body"`
	Parents []Mention `json:"parents,omitempty"`
	// About lists the entities that this one bears on: a claim for its
	// formalizations, evidence and reviews; both ends for an edge.
	About       []EntityID     `json:"about,omitempty"`
	Actor       Actor          `json:"actor"`
	Run         EntityID       `json:"run,omitzero"`
	Time        Time           `json:"time"`
	License     string         `json:"license,omitempty"`
	Restricted  bool           `json:"restricted,omitempty"`
	Retracted   bool           `json:"retracted,omitempty"`
	Quarantined bool           `json:"quarantined,omitempty"`
	Training    TrainingStatus `json:"training,omitempty"`
	Tags        []string       `json:"tags,omitempty"`
	// Aliases are further names, such as the IDs it had elsewhere.
	Aliases []string `json:"aliases,omitempty"`
	Origin  *Origin  `json:"origin,omitempty"`
}

// An Origin says where an imported version came from.
type Origin struct {
	Format string `json:"format"`
	ID     string `json:"id"`
	// Time, Author and Hash are as the outside record gives them.
	Time   string `json:"time,omitempty"`
	Author string `json:"author,omitempty"`
	Hash   string `json:"hash,omitempty"`
	// File is the imported file, and Place the record's path and line in it.
	File  Mention `json:"file,omitzero"`
	Place string  `json:"place,omitempty"`
	// Mentions lists outside records that this one names, as "format:id".
	// Each is linked once it has been imported too. The artifact that keeps an imported
	// file lists here the [Origin.FileKey] of each record in it that names another file.
	Mentions []string `json:"mentions,omitempty"`
	// Digest sums up what was imported. A later import that finds the same
	// digest leaves the entity, and any edit made to it since, alone.
	Digest string `json:"digest,omitempty"`
}

// FileKey identifies the file that the record was read from: by its CID, or by
// its format and path where it was restricted, and so is not named.
func (o *Origin) FileKey() CID {
	if !o.File.IsZero() {
		return o.File.CID
	}
	return Sum(Raw, []byte(o.Format+":"+strings.TrimSuffix(strings.TrimRight(o.Place, "0123456789"), ":")))
}

// An Actor is who a version says wrote it. Nothing authenticates that.
type Actor struct {
	Name     string    `json:"name"`
	Email    string    `json:"email,omitempty"`
	Kind     ActorKind `json:"kind,omitempty"`
	Role     string    `json:"role,omitempty"`
	Provider string    `json:"provider,omitempty"`
	Model    string    `json:"model,omitempty"`
}

func (a Actor) String() string {
	if a.Email == "" {
		return a.Name
	}
	return a.Name + " <" + a.Email + ">"
}

// ParseActor reads "name" or "name <email>".
func ParseActor(text string) Actor {
	name, rest, found := strings.Cut(text, "<")
	email, closed := strings.CutSuffix(strings.TrimSpace(rest), ">")
	if !found || !closed {
		return Actor{Name: strings.TrimSpace(text)}
	}
	return Actor{Name: cmp.Or(strings.TrimSpace(name), email), Email: email}
}

// An ActorKind tells people from models and scripts.
type ActorKind string

// The kinds of actor.
const (
	Human   ActorKind = "human"
	Model   ActorKind = "model"
	Process ActorKind = "process"
)

// Values lists the kinds.
func (ActorKind) Values() []string { return valuesOf(Human, Model, Process) }

// A TrainingStatus says whether content may train a model. On a version it is
// a mark that can only narrow what the licence allows.
type TrainingStatus string

// The training statuses.
const (
	TrainingIneligible  TrainingStatus = "ineligible"
	TrainingQuarantined TrainingStatus = "quarantined"
	TrainingPrivate     TrainingStatus = "eligible_private"
	TrainingPublic      TrainingStatus = "eligible_public"
	TrainingHeldOut     TrainingStatus = "held_out_eval"
)

// Values lists the statuses.
func (TrainingStatus) Values() []string {
	return valuesOf(TrainingIneligible, TrainingQuarantined, TrainingPrivate, TrainingPublic, TrainingHeldOut)
}

func init() { register[Version]() }

// Kind returns [KindVersion]. The kind of the entity is v.Of.
func (*Version) Kind() Kind { return KindVersion }

func (v *Version) validate() error {
	if _, known := kinds[v.Of]; !known {
		return Errorf(BadInput, CodeUnknownSchema, "this mcl does not know entities of kind %q", v.Of).WithRemedy("upgrade mcl")
	}
	for _, names := range [][]string{v.Tags, v.Aliases} {
		for _, name := range names {
			if err := CheckName(name); err != nil {
				return err
			}
		}
	}
	if v.Name != "" {
		if err := CheckName(v.Name); err != nil {
			return err
		}
	}
	return cmp.Or(
		require(KindVersion, "entity", !v.Entity.IsZero()),
		require(KindVersion, "body", v.Body.codec == DagCBOR),
		require(KindVersion, "actor", hasText(v.Actor.Name)),
		checkOptionalEnum("kind of actor", v.Actor.Kind),
		checkOptionalEnum("training mark", v.Training),
	)
}

// MaxNameLength is the most bytes that a name, alias or tag may have.
const MaxNameLength = 512

// CheckName refuses a name that could not be typed or shown on one line.
func CheckName(name string) error {
	switch {
	case len(name) > MaxNameLength:
		return Errorf(BadInput, CodeLimit, "a name of %d bytes is over the limit of %d", len(name), MaxNameLength).
			WithRemedy("choose a shorter name")
	case name == "" || name != strings.TrimSpace(name) || !utf8.ValidString(name) || strings.ContainsFunc(name, isInvisible):
		return Errorf(BadInput, codeInvalidName, "%q cannot be a name", name).
			WithRemedy("use visible text on one line, with no space at either end")
	}
	return nil
}

func isInvisible(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)
}

// A Record is a version with its CID.
type Record struct {
	CID CID
	*Version
}

// LoadRecord reads a version.
func LoadRecord(from Getter, c CID) (Record, error) {
	v, err := Load[*Version](from, c)
	return Record{c, v}, err
}

// Ref returns the name of the entity's ref.
func (v *Version) Ref() string { return "refs/" + string(v.Of) + "/" + v.Entity.String() }

// Label returns the entity's name, or its ID if it has none.
func (v *Version) Label() string {
	if v.Name != "" {
		return v.Name
	}
	return v.Entity.String()
}
