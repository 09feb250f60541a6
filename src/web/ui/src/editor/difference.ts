// Where two sequences differ.

/** How many items they share at the start, and how many more at the end. */
export function sharedEnds<A, B>(one: ArrayLike<A>, other: ArrayLike<B>, isSame: (a: A, b: B) => boolean = Object.is): [number, number] {
  const shortest = Math.min(one.length, other.length);
  let start = 0;
  while (start < shortest && isSame(one[start] as A, other[start] as B)) start++;
  let end = 0;
  while (end < shortest - start && isSame(one[one.length - 1 - end] as A, other[other.length - 1 - end] as B)) end++;
  return [start, end];
}
