import '@fontsource-variable/inter/wght.css';
import './styles/base.css';
import './styles/controls.css';
import './styles/shell.css';
import './styles/player.css';
import './styles/organiser.css';
import './styles/charts.css';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { App } from './app';
import { applyStoredTheme } from './layout/theme-switch';
import { keepFocusNearRemovedElements } from './ui/keep-focus';

applyStoredTheme();
keepFocusNearRemovedElements();
const root = document.getElementById('root');
if (!root) throw new Error('The page has no #root.');
createRoot(root).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
