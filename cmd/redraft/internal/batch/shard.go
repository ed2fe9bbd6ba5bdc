package batch

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/redraft-go/redraft/cmd/redraft/internal/input"
	"github.com/redraft-go/redraft/internal/jsontree"
)

// A Shard is one of Count shares of the inputs. The zero Shard is all of them. It is a flag.Value.
type Shard struct{ Index, Count uint64 }

// Set reads K/N.
func (s *Shard) Set(value string) error {
	k, n, _ := strings.Cut(value, "/")
	index, indexErr := strconv.ParseUint(k, 10, 64)
	count, countErr := strconv.ParseUint(n, 10, 64)
	if indexErr != nil || countErr != nil || index >= count {
		return errors.New("write K/N, where K counts from 0 to N-1")
	}
	*s = Shard{Index: index, Count: count}
	return nil
}

// String gives the part of a name that tells shards apart, which is empty for all the inputs.
func (s Shard) String() string {
	if s.Count <= 1 {
		return ""
	}
	return fmt.Sprintf(".%d-of-%d", s.Index, s.Count)
}

// has goes by an input's id, or else by its fields. So an input stays in its shard
// when others are added or moved, and under another spec, whose run can then be compared.
func (s Shard) has(record input.Record, in input.Input) bool {
	if s.Count <= 1 {
		return true
	}
	identity := in.IDText()
	switch {
	case in.Fields == nil:
		identity = record.Text
	case identity == "":
		identity = jsontree.Canonical(in.Fields.Plain())
	}
	sum := sha256.Sum256([]byte(identity))
	return binary.BigEndian.Uint64(sum[:])%s.Count == s.Index
}
