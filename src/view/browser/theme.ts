// It runs before the page is drawn, so that the other theme never flashes up.
document.documentElement.dataset.theme = localStorage.getItem('theme') ?? '';

document.addEventListener('click', (event) => {
  if (!(event.target as Element).matches('#theme')) return;
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  dataset.theme = isDark ? 'light' : 'dark';
  localStorage.setItem('theme', dataset.theme);
});
