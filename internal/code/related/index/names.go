package index

// Flags say how a file holds a name, beyond mentioning it.
type Flags uint8

// The flags.
const (
	Defines Flags = 1 << iota
	// Calls is set for a call of a free function, and CallsMember for one of a method.
	Calls
	CallsMember
)

// Names is the set of names in one file. The zero value is empty.
type Names struct {
	postings []posting
	// slots is an open-addressed table of indexes into postings, plus one.
	slots []int32
}

// Reset empties the set and keeps its memory.
func (n *Names) Reset() {
	n.postings = n.postings[:0]
	n.slots = n.slots[:0]
}

// Add puts a name in the set, or adds to its flags.
func (n *Names) Add(name string, flags Flags) {
	hash := hashOf(name)
	n.add(hash, flags)
	if flags&Defines != 0 {
		n.add(hash^definitionSalt, Defines)
	}
}

// definitionSalt gives a name's definitions a hash of their own, so that they can be found without its many uses.
const definitionSalt = 0x9e3779b9

func (n *Names) add(hash uint32, flags Flags) {
	if 2*len(n.postings) >= len(n.slots) {
		n.slots = append(n.slots[:0], make([]int32, max(1024, 4*len(n.slots)))...)
		for i, p := range n.postings {
			*n.slot(p.hash) = int32(i + 1)
		}
	}
	slot := n.slot(hash)
	if *slot == 0 {
		n.postings = append(n.postings, posting{hash: hash})
		*slot = int32(len(n.postings))
	}
	n.postings[*slot-1].place |= uint16(flags)
}

func (n *Names) slot(hash uint32) *int32 {
	for i := int(hash >> 8); ; i++ {
		if slot := &n.slots[i&(len(n.slots)-1)]; *slot == 0 || n.postings[*slot-1].hash == hash {
			return slot
		}
	}
}

// hashOf is FNV-1a, written out because hash/fnv would allocate for every name.
func hashOf(name string) uint32 {
	hash := uint32(2166136261)
	for i := range len(name) {
		hash = (hash ^ uint32(name[i])) * 16777619
	}
	return hash
}
