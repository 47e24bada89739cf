package object

import (
	"bytes"
	"math"
	"unicode/utf8"

	"github.com/ipfs/go-cid"
)

// codeNonCanonical means that an object's bytes are not canonical DAG-CBOR.
const codeNonCanonical = "non_canonical"

// Limits on one block. Larger content is stored as a file, in chunks.
const (
	MaxBlockSize = 4 << 20
	MaxNesting   = 64
)

func tooLarge(size int) *Error {
	return Errorf(BadInput, CodeLimit, "an object of %d bytes is over the limit of %d", size, MaxBlockSize).
		WithRemedy("shorten it, or attach the long part as a file")
}

// ValidateCBOR accepts exactly the canonical DAG-CBOR encodings within the
// limits. CBOR libraries accept more even at their strictest, which would let
// one value have several names.
func ValidateCBOR(data []byte) error { return scan(data, nil) }

// Links returns the needed links of a block, in order. A link to a kind of
// block that mcl does not store is left out.
func Links(b Block) ([]CID, error) {
	if b.CID.codec != DagCBOR {
		return nil, nil
	}
	var links []CID
	err := scan(b.Data, &links)
	return links, err
}

func scan(data []byte, links *[]CID) error {
	if len(data) > MaxBlockSize {
		return tooLarge(len(data))
	}
	s := scanner{data: data, links: links}
	if err := s.item(0); err != nil {
		return err
	}
	if s.at != len(data) {
		return s.fault("bytes follow the value")
	}
	return nil
}

type scanner struct {
	data  []byte
	at    int
	links *[]CID
}

const (
	majorBytes  = 2
	majorText   = 3
	majorArray  = 4
	majorMap    = 5
	majorTag    = 6
	majorSimple = 7
)

func (s *scanner) fault(why string) error {
	return Errorf(BadInput, codeNonCanonical, "not canonical DAG-CBOR at byte %d: %s", s.at, why).
		WithRemedy("encode it with a strict DAG-CBOR encoder, or store it as a raw file")
}

func (s *scanner) take(n uint64) ([]byte, error) {
	if n > uint64(len(s.data)-s.at) {
		return nil, s.fault("the data ends early")
	}
	s.at += int(n)
	return s.data[s.at-int(n) : s.at], nil
}

// head reads an item's major type and argument.
func (s *scanner) head() (major byte, arg uint64, err error) {
	if s.at == len(s.data) {
		return 0, 0, s.fault("the data ends early")
	}
	major, info := s.data[s.at]>>5, s.data[s.at]&31
	s.at++
	if major == majorSimple && info != 27 && (info < 20 || info > 22) {
		return 0, 0, s.fault("only false, true, null and 64-bit floats are allowed")
	}
	if info < 24 {
		return major, uint64(info), nil
	}
	if info > 27 {
		return 0, 0, s.fault("lengths must be definite")
	}
	digits, err := s.take(1 << (info - 24))
	if err != nil {
		return 0, 0, err
	}
	for _, digit := range digits {
		arg = arg<<8 | uint64(digit)
	}
	if major == majorSimple {
		if f := math.Float64frombits(arg); math.IsNaN(f) || math.IsInf(f, 0) {
			return 0, 0, s.fault("floats must be finite")
		}
	} else if arg < [...]uint64{24, 1 << 8, 1 << 16, 1 << 32}[info-24] {
		return 0, 0, s.fault("a number is not in its shortest form")
	}
	return major, arg, nil
}

func (s *scanner) item(depth int) error {
	if depth > MaxNesting {
		return Errorf(BadInput, CodeLimit, "an object nests deeper than %d levels", MaxNesting).WithRemedy("flatten it")
	}
	major, arg, err := s.head()
	if err != nil {
		return err
	}
	switch major {
	case majorBytes:
		_, err = s.take(arg)
	case majorText:
		_, err = s.text(arg)
	case majorArray:
		for ; arg > 0 && err == nil; arg-- {
			err = s.item(depth + 1)
		}
	case majorMap:
		err = s.pairs(arg, depth)
	case majorTag:
		err = s.link(arg)
	}
	return err
}

func (s *scanner) text(length uint64) ([]byte, error) {
	text, err := s.take(length)
	if err == nil && !utf8.Valid(text) {
		return nil, s.fault("text is not UTF-8")
	}
	return text, err
}

func (s *scanner) pairs(count uint64, depth int) error {
	var previous []byte
	for i := range count {
		major, length, err := s.head()
		if err != nil {
			return err
		}
		if major != majorText {
			return s.fault("map keys must be text")
		}
		key, err := s.text(length)
		if err != nil {
			return err
		}
		if i > 0 && (len(key) < len(previous) || len(key) == len(previous) && bytes.Compare(key, previous) <= 0) {
			return s.fault("map keys are repeated or out of order")
		}
		previous = key
		if err := s.item(depth + 1); err != nil {
			return err
		}
	}
	return nil
}

func (s *scanner) link(tag uint64) error {
	if tag != 42 {
		return s.fault("only tag 42 is allowed")
	}
	major, length, err := s.head()
	if err != nil {
		return err
	}
	if major != majorBytes || length == 0 {
		return s.fault("a link must hold a CID")
	}
	body, err := s.take(length)
	if err != nil {
		return err
	}
	if body[0] != 0 {
		return s.fault("a link must start with a zero byte")
	}
	if c, ok := cutCID(body[1:]); ok {
		if s.links != nil {
			*s.links = append(*s.links, c)
		}
	} else if _, err := cid.Cast(body[1:]); err != nil {
		return s.fault("a link must hold a CID")
	}
	return nil
}
