# The scenes that `make fit` fits the tracker's constants on. None is scored: each has a seed or a clip of its own.
scenes:
  chat-d0: {kind: home, story: chat, seed: 2001, voices: [reader3242, reader3526], array: respeaker}
  chat-d1: {kind: home, story: chat, seed: 2002, voices: [reader32, reader460], array: square}
  chat-d2: {kind: home, story: chat, seed: 2003, voices: [reader1970, reader3242], array: six}
  chat-d3: {kind: home, story: chat, seed: 2004, voices: [reader1867, reader32], array: respeaker}
  chat-d4: {kind: home, story: chat, seed: 2031, voices: [reader1970, reader3242], array: square}
  chat-d5: {kind: home, story: chat, seed: 2032, voices: [reader1867, reader32], array: six}
  chat-d6: {kind: home, story: chat, seed: 2033, voices: [reader1737, reader1970], array: respeaker}
  chat-d7: {kind: home, story: chat, seed: 2034, voices: [reader3526, reader1867], array: square}
  chat-d8: {kind: home, story: chat, seed: 2035, voices: [reader460, reader1737], array: six}
  chat-d9: {kind: home, story: chat, seed: 2036, voices: [reader3242, reader3526], array: respeaker}
  chorus-d0: {kind: chorus, clip: two_sources_250cm.wav, sources: 2, distance: 2.5, heading: 10}
  door-d0: {kind: home, story: door, seed: 2012, voices: [reader1737], array: respeaker}
  door-d1: {kind: home, story: door, seed: 2013, voices: [reader3526], array: square}
  door-d2: {kind: home, story: door, seed: 2014, voices: [reader460], array: six}
  party-d0: {kind: home, story: party, seed: 2015, voices: [], array: respeaker}
  party-d1: {kind: home, story: party, seed: 2016, voices: [], array: square}
  party-d2: {kind: home, story: party, seed: 2017, voices: [], array: six}
  party-d3: {kind: home, story: party, seed: 2018, voices: [], array: respeaker}
  party-d4: {kind: home, story: party, seed: 2043, voices: [], array: square}
  party-d5: {kind: home, story: party, seed: 2044, voices: [], array: six}
  relay-d0: {kind: home, story: relay, seed: 2009, voices: [reader32], array: respeaker}
  relay-d1: {kind: home, story: relay, seed: 2010, voices: [reader1970], array: square}
  relay-d2: {kind: home, story: relay, seed: 2011, voices: [reader1867], array: six}
  respeaker-d0: {kind: respeaker, clip: 50cm_b.wav, distance: 0.5, heading: 20}
  respeaker-d1: {kind: respeaker, clip: 250cm_b.wav, distance: 2.5, heading: 120}
  stroll-d0: {kind: home, story: stroll, seed: 2005, voices: [reader1737, reader1970], array: respeaker}
  stroll-d1: {kind: home, story: stroll, seed: 2006, voices: [reader3526, reader1867], array: square}
  stroll-d2: {kind: home, story: stroll, seed: 2007, voices: [reader460, reader1737], array: six}
  stroll-d3: {kind: home, story: stroll, seed: 2008, voices: [reader3242, reader3526], array: respeaker}
  stroll-d4: {kind: home, story: stroll, seed: 2037, voices: [reader32, reader460], array: square}
  stroll-d5: {kind: home, story: stroll, seed: 2038, voices: [reader1970, reader3242], array: six}
  stroll-d6: {kind: home, story: stroll, seed: 2039, voices: [reader1867, reader32], array: respeaker}
  stroll-d7: {kind: home, story: stroll, seed: 2040, voices: [reader1737, reader1970], array: square}
  stroll-d8: {kind: home, story: stroll, seed: 2041, voices: [reader3526, reader1867], array: six}
  stroll-d9: {kind: home, story: stroll, seed: 2042, voices: [reader460, reader1737], array: respeaker}
