package batch

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"os"
)

// A key is a hash that stands for an input.
type key [16]byte

// A table maps keys to numbers above zero in a scratch file, so that its size
// costs no memory. It is a hash table with linear probing, and is built anew by each run.
//
// An embedded database would map its file, which counts as the process's memory.
type table struct {
	folder      string
	file        *os.File
	slots, used int64
}

// A slot is a key and its number, which is zero if the slot is free.
type slot [len(key{}) + 8]byte

func (s *slot) key() key { return key(s[:len(key{})]) }

func (s *slot) number() uint64 { return binary.LittleEndian.Uint64(s[len(key{}):]) }

const slotBytes = int64(len(slot{}))

func newTable(folder string) (*table, error) {
	const firstSlots = 1 << 10
	return tableOf(folder, firstSlots)
}

func tableOf(folder string, slots int64) (*table, error) {
	file, err := os.CreateTemp(folder, "table")
	if err != nil {
		return nil, err
	}
	if err := file.Truncate(slots * slotBytes); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &table{folder: folder, file: file, slots: slots}, nil
}

func (t *table) close() {
	_ = t.file.Close() // nothing in it is needed again
	_ = os.Remove(t.file.Name())
}

// find returns the offset of the key's slot or of the free one that it would take, and its number.
func (t *table) find(k key) (offset int64, number uint64, err error) {
	var s slot
	for i := int64(binary.LittleEndian.Uint64(k[:]) % uint64(t.slots)); ; i = (i + 1) % t.slots {
		if _, err := t.file.ReadAt(s[:], i*slotBytes); err != nil {
			return 0, 0, err
		}
		if s.number() == 0 || s.key() == k {
			return i * slotBytes, s.number(), nil
		}
	}
}

// get returns zero for a key that has no number.
func (t *table) get(k key) (uint64, error) {
	_, number, err := t.find(k)
	return number, err
}

// update stores what change makes of the key's number, and returns it.
func (t *table) update(k key, change func(old uint64) uint64) (uint64, error) {
	if 2*t.used >= t.slots {
		if err := t.grow(); err != nil {
			return 0, err
		}
	}
	offset, old, err := t.find(k)
	if err != nil {
		return 0, err
	}
	if old == 0 {
		t.used++
	}
	number := change(old)
	_, err = t.file.WriteAt(binary.LittleEndian.AppendUint64(k[:], number), offset)
	return number, err
}

func (t *table) put(k key, number uint64) error {
	_, err := t.update(k, func(uint64) uint64 { return number })
	return err
}

func (t *table) grow() error {
	const factor = 4
	larger, err := tableOf(t.folder, factor*t.slots)
	if err != nil {
		return err
	}
	in := bufio.NewReader(io.NewSectionReader(t.file, 0, t.slots*slotBytes))
	var s slot
	for range t.slots {
		_, err := io.ReadFull(in, s[:])
		if err == nil && s.number() != 0 {
			err = larger.put(s.key(), s.number())
		}
		if err != nil {
			larger.close()
			return err
		}
	}
	t.close()
	*t = *larger
	return nil
}
